import { existsSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attachment } from '../../src/commands/board/attachment.ts';
import { edit } from '../../src/commands/tasks/edit.ts';
import { claudeCode, codex } from '../job/runners/harness.ts';
import { lacksSandbox } from '../support/needs.ts';
import { ownersProxy } from '../support/network.ts';
import { git, writeFiles } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { scriptedResponsesApi } from '../support/scripted-responses-api.ts';
import { steppedTeam } from '../support/sessions-in-process.ts';
import { makeTeam } from '../support/team.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const SECRET = 'made-up-7f3a9c1e5b2d4a68';
const file = (name, text) => ({ name, base64: Buffer.from(text).toString('base64') });

test.skipIf(lacksSandbox())(
  'files reach the agent and its reviewer in the sandbox, and only its own come out',
  async () => {
    const api = await scriptedMessagesApi((request) => {
      const read = [...request.prompt.matchAll(/^- (\/.*\.png) \(/gm)].map(([, file_path]) => ({
        name: 'Read',
        input: { file_path },
      }));
      const call = (name, input) => ({ name: `mcp__crewtab__${name}`, input: { id: 'TASK-1', ...input } });
      const bash = (command) => ({ name: 'Bash', input: { command } });
      if (request.system.includes('You are reviewing')) return inTurn(...read, call('approve'))(request);
      return inTurn(
        ...read,
        bash(`crewtab done TASK-1 --attach ${team.out}/private.txt`),
        call('done', { attach: [join(team.out, 'private.txt')] }),
        bash(`echo work > work.txt; cp ${read[0].input.file_path} /tmp/after.png`),
        call('done', { attach: ['/tmp/after.png'] }),
      )(request);
    });
    const settings = { runner: 'claude-code', auth: 'api-key', sandbox: undefined, review: { reviewer: 'riley' } };
    const team = makeTeam({ settings, project: {}, env: api.env });
    writeFiles(team.out, { 'private.txt': "The owner's own" });
    const shot = join(team.out, 'Screen Shot (2).png');
    writeFileSync(shot, Buffer.from(PIXEL, 'base64'));
    await team.ok('add', 'sage', 'Mend it', '--attach', shot);
    await team.runUntilIdle();

    const last = (words) => api.requests.findLast(({ system }) => system.includes(words));
    const pictures = ({ messages }) => JSON.stringify(messages).match(/"type":"image"/g)?.length;
    expect([pictures(last('for one task')), pictures(last('You are reviewing'))]).toEqual([1, 2]);
    expect(last('for one task').results.slice(1, 3)).toEqual(
      Array(2).fill(expect.stringMatching(/cannot be read: ENOENT/)),
    );
    const { status, attachments } = await team.task('TASK-1');
    expect([status, ...attachments]).toEqual([
      'completed',
      expect.stringMatching(/^workspace\/attachments\/\w+\/Screen-Shot-2-.png$/),
      expect.stringMatching(/^workspace\/submitted\/\w+\/after.png$/),
    ]);
    expect(readFileSync(join(team.root, attachments[1]), 'base64')).toBe(PIXEL);
    expect(await team.ok('report')).toContain(attachments[1]);
    expect([git(team.site, 'ls-files'), team.git('status', '--porcelain')]).toEqual(['README.md\nwork.txt', '']);
  },
);

const SIGN_INS = [
  ['codex', scriptedResponsesApi, '.codex/auth.json', { OPENAI_API_KEY: 'made-up-sign-in' }],
  [
    'claude-code',
    scriptedMessagesApi,
    '.claude/.credentials.json',
    { claudeAiOauth: { accessToken: 'made-up-sign-in', expiresAt: 4e12, scopes: ['user:inference'] } },
  ],
];

test.skipIf(process.platform !== 'linux' || lacksSandbox()).for(SIGN_INS)(
  'the tool of %s attaches a file of its own, and not its sign-in',
  async ([runner, serve, signIn, content]) => {
    const done = (path) => ({ name: 'mcp__crewtab__done', input: { id: 'TASK-1', attach: [path] } });
    const api = await serve((request) => inTurn(done(join(team.env.HOME, signIn)), done('README.md'))(request));
    const proxy = await ownersProxy({ 'gateway.test': api.url });
    const urls = { ANTHROPIC_BASE_URL: 'https://gateway.test', OPENAI_BASE_URL: 'https://gateway.test/v1' };
    const model = runner === 'codex' ? codex.model : claudeCode.model;
    const settings = { runner, auth: 'login', sandbox: undefined, models: { heartbeat: model, work: model } };
    const team = makeTeam({ settings, project: {}, env: { ...api.env, ...urls, ...proxy.env } });
    writeFiles(team.env.HOME, { [signIn]: JSON.stringify(content) });
    await team.ok('add', 'sage', 'Work');
    await team.runUntilIdle();
    expect(api.requests.at(-1).results[0]).toContain('cannot be read');
    expect((await team.task('TASK-1')).attachments).toEqual([expect.stringMatching(/README.md$/)]);
  },
);

test('a file past a limit, or with a secret, is refused, and an agent’s log is redacted', async () => {
  const team = steppedTeam({ project: {} });
  team.write({ '.env': `API_TOKEN=${SECRET}\n` });
  const big = join(team.out, 'big.bin');
  writeFileSync(big, '');
  truncateSync(big, 10 * 2 ** 20 + 1);
  expect((await team.run('add', 'sage', 'Big', '--attach', big)).stderr).toContain('larger than 10 MB');
  await expect(team.add({ attach: Array(21).fill(file('a', 'a')) })).rejects.toThrow(/attach/);
  await expect(team.add({ attach: [file('app.log', `key ${SECRET}`)] })).rejects.toThrow(/app.log.*API_TOKEN/);
  expect(existsSync(join(team.root, 'workspace/attachments'))).toBe(false);

  truncateSync(big, 10 * 2 ** 20);
  const { id } = await team.json('add', 'sage', 'Just fits', '--attach', big);
  const { attachments } = await team.work(id, `echo a > a; echo key ${SECRET} | crewtab done ${id} --attach -`);
  expect(team.read(attachments[1])).toBe('key [redacted]\n');
});

test('only an attached file is served, and only a real picture as one', async () => {
  const team = steppedTeam();
  const attach = [{ name: 'a.png', base64: PIXEL }, file('b.png', '<svg onload="x()"/>'), file('../../.git', 'c')];
  const id = await team.add({ attach });
  const { attachments } = await team.get(id);
  const served = (path) => team.owner(attachment, { id, path });
  expect(await served(attachments[0])).toEqual({ name: 'a.png', type: 'image/png', base64: PIXEL });
  expect((await served(attachments[1])).type).toBe('application/octet-stream');
  expect((await served(attachments[2])).name).toBe('git');

  const queue = 'queues/sage/TASK_QUEUE.md';
  team.write({ [queue]: team.read(queue).replace(attachments[1], 'crewtab.yaml') });
  rmSync(join(team.root, attachments[2]));
  symlinkSync(join(team.root, 'crewtab.yaml'), join(team.root, attachments[2]));
  for (const path of ['crewtab.yaml', attachments[1], attachments[2]])
    await expect(served(path)).rejects.toThrow(/no such attached file/);
  expect((await team.owner(edit, { id, clear: 'attachments' })).attachments).toEqual([]);
});
