import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeChange } from '../../src/forge/describe-change.ts';
import { gitIn } from '../../src/forge/project-git.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';

function change(before, edit) {
  const path = makeRepository(join(scratch(), 'site'), before);
  edit(path);
  git(path, 'add', '-A');
  git(path, 'commit', '-m', 'Work');
  return { git: gitIn(path), from: 'HEAD~', to: 'HEAD' };
}
const lines = (count: number, word: string) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('');
const listed = (text: string) => text.split('\n\n')[0].split('\n');

test('a lock file, or a long file, hides no other change', async () => {
  const trees = change({ '.gitattributes': 'api/** linguist-generated\n', 'src/z.js': 'safe\n' }, (path) =>
    writeFiles(path, {
      'README.md': 'Words\n',
      'api/client.js': 'made\n',
      'package-lock.json': lines(20_000, 'é'),
      'src/a.js': lines(20_000, 'long'),
      'src/z.js': 'unsafe\n',
    }),
  );
  const text = await describeChange(trees, 20_000);
  expect(listed(text)).toEqual([
    ' src/a.js | +20000 -0, new',
    ' src/z.js | +1 -1',
    ' README.md | +1 -0, new',
    ' api/client.js | +1 -0, new, generated',
    ' package-lock.json | +20000 -0, new, generated',
    ' 5 files changed',
  ]);
  expect(text).toMatch(/\+long \d+\n\[Cut here\]\n.*-safe\n\+unsafe\n.*\+Words\n.*git diff HEAD~ HEAD/s);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(20_000);
});

test('the list says that a file became executable', async () => {
  const trees = change({ run: 'x\n' }, (path) => chmodSync(join(path, 'run'), 0o755));
  expect(listed(await describeChange(trees, 1000))[0]).toBe(' run | +0 -0, now executable');
});

test('the list is whole when it alone is over the size', async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`src/file-${at}.js`, `${at}\n`]));
  const text = await describeChange(
    change({ a: '' }, (path) => writeFiles(path, files)),
    1000,
  );
  expect(listed(text)).toHaveLength(301);
});

test('renames, deletions, links, binaries and odd names each keep their own patch', async () => {
  const trees = change({ a: 'was a file\n', gone: 'x\n', old: lines(9, 'kept'), z: '1\n' }, (path) => {
    for (const name of ['a', 'gone']) rmSync(join(path, name));
    symlinkSync('z', join(path, 'a'));
    git(path, 'mv', 'old', 'moved');
    writeFiles(path, { 'b\n c | +1': 'x\rdiff --git a/y b/y\n', 'c.bin': '\0', z: '2\n' });
  });
  const text = await describeChange(trees, 100_000);
  expect(listed(text)).toEqual([
    ' a | +1 -1',
    ' "b\\n c | +1" | +1 -0, new',
    ' c.bin | binary, new',
    ' gone | +0 -1, deleted',
    ' moved | +0 -0, was old',
    ' z | +1 -1',
    ' 6 files changed',
  ]);
  expect(text).toMatch(/\n-1\n\+2\n$/);
});
