import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readUserCrontab, writeUserCrontab } from '../../src/os/user-crontab.ts';
import { crontabBlock, installedBlock, readBlock, withBlock } from '../../src/schedule/crontab.ts';
import { stagger } from '../../src/schedule/stagger.ts';
import { exampleCrontab } from '../../src/setup/crontab-lines.ts';
import { readSettings } from '../../src/team/read-settings.ts';
import { PACKAGE_ROOT, scratch, writeFiles } from '../support/scratch.ts';

const TEAM = {
  agents: ['sage', 'kai'],
  everyMs: 1_800_000,
  script: 'scripts/cron.sh',
  node: '/n/node',
  bin: '/c/crewtab',
  path: [{ folder: '/bin', needed: true }],
};
const block = (root, changes = {}) => crontabBlock({ ...TEAM, root, ...changes });
const MINE = 'MAILTO=me\r\n# mine \n\n@daily backup\n';

test('crontab.example is what the generator writes for the starter team', () => {
  const file = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');
  expect(file('crontab.example')).toBe(exampleCrontab(readSettings(file('crewtab.yaml')).settings));
});

test("installing, changing and removing a block touch only this team's lines", () => {
  const after = `${block('/team2')}@hourly other\n`;
  const installed = withBlock(MINE, '/team', block('/team')) + after;
  const changed = block('/team', { agents: ['pax'] });
  expect(installedBlock(installed, '/team')).toBe(block('/team'));
  expect(installedBlock(installed, '/tea')).toBeNull();
  expect(withBlock(installed, '/team', block('/team'))).toBe(installed);
  expect(withBlock(installed, '/team', changed)).toBe(MINE + changed + after);
  expect(withBlock(installed, '/team', null)).toBe(MINE + after);
});

test('a last line without a newline is not joined to the block', () => {
  expect(withBlock('@daily x', '/t', block('/t'))).toBe(`@daily x\n${block('/t')}`);
});

test('lines that were pasted without their marks are replaced, not doubled', () => {
  const pasted = `${block('/t').split('\n')[1]}\n${MINE}`;
  expect(withBlock(pasted, '/t', block('/t'))).toBe(MINE + block('/t'));
});

test.each([
  ['no end', block('/t').replace(/# crewtab end.*\n/, '') + MINE, /Line 1 .* one begin line/],
  ['no begin', MINE + block('/t').replace(/.*\n/, ''), /Line 7 .* one begin line/],
  ['two begins', `# crewtab begin "/t"\n${MINE}${block('/t')}`, /one begin line/],
  ["a line of the user's", block('/t').replace('\n', '\n@daily backup\n'), /Line 2 .* not crewtab's/],
])('a block with %s is refused', (_name, crontab, cause) => {
  expect(() => withBlock(crontab, '/t', null)).toThrow(cause);
});

test('a block reads back as its heartbeats and paths, whatever the paths hold', () => {
  const odd = fc.string({ unit: fc.constantFrom(...'a \'"%\\$#é'), minLength: 1 }).map((name) => `/${name}`);
  const property = fc.property(odd, (path) => {
    const text = block(path, { node: path, bin: path, path: [{ folder: path, needed: true }] });
    expect(readBlock(text)).toEqual({
      beats: stagger(TEAM.agents, TEAM.everyMs),
      program: { node: path, bin: path, path },
    });
    expect(withBlock(MINE + text, path, null)).toBe(MINE);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a heartbeat that is commented out does not count as installed', () => {
  expect(readBlock(block('/t').replace('\n0,30', '\n#0,30')).beats.map(({ agent }) => agent)).toEqual(['kai']);
});

test('a path that cron cannot hold is refused', () => {
  expect(() => block('/a\n* * * * * b')).toThrow(/line break/);
  expect(() => block(`/${'é'.repeat(450)}`)).toThrow(/limit of 998/);
});

describe("the user's crontab", () => {
  function fakeCrontab(script) {
    const dir = scratch();
    if (script !== null) writeFiles(dir, { crontab: `#!/bin/sh\n${script}\n` });
    vi.stubEnv('PATH', dir);
    onTestFinished(() => vi.unstubAllEnvs());
  }

  test('is empty at first, and then reads as it was written', async () => {
    fakeCrontab(`[ "$1" = - ] && exec /bin/cat >"$0.txt"
      [ -f "$0.txt" ] && exec /bin/cat "$0.txt"
      echo "crontab: no crontab for me" >&2; exit 1`);
    expect(await readUserCrontab()).toBe('');
    await writeUserCrontab(MINE);
    expect(await readUserCrontab()).toBe(MINE);
  });

  test.each([
    ['echo "You are not allowed to use this program" >&2; exit 1', /not allowed/],
    ['kill -9 $$', /could not be/],
    [null, /crontab was not found/],
  ])('is not taken for empty or written when the program fails: %s', async (script, cause) => {
    fakeCrontab(script);
    await expect(readUserCrontab()).rejects.toThrow(cause);
    await expect(writeUserCrontab(MINE)).rejects.toThrow(cause);
  });

  test('is refused if reading would change its bytes', async () => {
    fakeCrontab("printf '# caf\\351\\n'");
    await expect(readUserCrontab()).rejects.toThrow(/not UTF-8/);
  });
});
