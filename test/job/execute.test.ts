import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { execute } from '../../src/job/execute.ts';
import { savingFor } from '../forge/site.ts';
import { lacksSandbox } from '../support/needs.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';
import { makeRole, PATH, reportsBy } from './runners/harness.ts';

/** A machine with a project and no team. Every job and result passes through JSON. */
function bareMachine(setup: string[] = []) {
  const root = scratch();
  const path = makeRepository(join(root, 'site'), { 'a.txt': 'one\n' });
  const project = {
    name: 'site',
    path,
    branch: 'main',
    setup,
    copy: [],
    checks: [],
    ports: [],
    network: [],
  };
  const machine = {
    ...{ root, dir: scratch(), ownerEnv: { PATH, HOME: root, DEPLOY_KEY: 'made-up' } },
    ...{ protect: { write: [], read: [] }, visible: [], hidden: [], locks: scratch() },
    checkoutFolder: (_, name) => join(root, 'checkouts', name),
    outputFolder: (task) => join(root, 'output', task),
  };
  const events = [];
  const supervisor = {
    signal: new AbortController().signal,
    onEvent: (event) => events.push(event.type),
    openReports: () => reportsBy('-e', ''),
  };
  const sent = (value) => JSON.parse(JSON.stringify(value));
  const run = async (job) => sent(await execute(sent(job), { machine, supervisor }));
  const allowance = { passEnv: ['DEPLOY_KEY'], timeoutMs: 20_000, author: { sandbox: 'off' } };
  const work = (script: string) =>
    run({
      ...{ mode: 'work', task: 'TASK-1', project, saving: savingFor('TASK-1'), resumed: false, setup: allowance },
      agent: {
        ...{
          runner: { command: ['sh', '-c', script] },
          model: 'none',
          role: makeRole(),
          auth: 'login',
          sandbox: 'off',
        },
        ...{ system: '', prompt: 'Do it.\n', answerSchema: null, passEnv: [], budgetUsd: 1, price: null },
        ...{ deadlineMs: 20_000, stallMs: 20_000 },
      },
    });
  const commands = (mode: string, command: string) =>
    run({ mode, task: 'TASK-1', project, commit: 'main', setup: [], hooks: null, commands: [command], ...allowance });
  const hooked = (script: string) => {
    const commit = git(path, 'rev-parse', 'main');
    const hooks = {
      hooks: [{ name: 'pre-commit', path: '.git/hooks/pre-commit', isHusky: false }],
      files: [{ name: 'pre-commit', content: btoa(`#!/bin/sh\n${script}`) }],
      ...{
        fromBase: [],
        base: commit,
        branch: 'work',
        author: { name: 'sage', email: 'sage@example.com' },
        message: 'Work\n',
      },
    };
    const author = { runner: 'claude-code', sandbox: 'required' };
    return run({ mode: 'checks', task: 'TASK-1', project, commit, setup, hooks, commands: [], ...allowance, author });
  };
  return { root, path, events, work, commands, hooked };
}

test('work is set up, and comes back as a commit', async () => {
  const { path, events, work } = bareMachine(['true']);
  const { saved } = await work('echo two > a.txt');
  expect(git(path, 'show', `${saved.commit}:a.txt`).trim()).toBe('two');
  expect(events).toEqual(['setup', 'starting', 'ended']);
});

test('the prompt ends with the conflicts that the checkout met', async () => {
  const { path, work } = bareMachine();
  await work('echo two > a.txt');
  writeFiles(path, { 'a.txt': 'three\n' });
  git(path, 'commit', '-am', 'Three');
  const { saved } = await work('cat > a.txt');
  expect(git(path, 'show', `${saved.commit}:a.txt`)).toMatch(
    /Do it\.\n\n# Conflicts\n\n.*\n- a\.txt: both changed the same lines/s,
  );
});

test("a setup that fails on untouched code is the project's fault, and no agent starts", async () => {
  const { events, work } = bareMachine(['echo broken; false']);
  expect(await work('true')).toMatchObject({
    kind: 'unprepared',
    ofProject: true,
    output: expect.stringContaining('broken'),
  });
  expect(events).toEqual(['setup']);
});

test('a publish and the checks get a variable that is named, and neither leaves its checkout', async () => {
  const { root, commands } = bareMachine();
  expect((await commands('publish', 'printenv DEPLOY_KEY')).output).toContain('made-up');
  expect((await commands('checks', 'printenv DEPLOY_KEY')).output).toContain('made-up');
  expect(['publish', 'TASK-1-checks'].filter((name) => existsSync(join(root, 'checkouts', name)))).toEqual([]);
});

test.skipIf(lacksSandbox('claude-code'))(
  'a hook runs in the sandbox of the checks, and its rewrite comes back as a patch',
  async () => {
    const { path, hooked } = bareMachine();
    const { hooks } = await hooked(`touch '${path}/escaped'; echo two > a.txt; git add a.txt`);
    expect([atob(hooks.patch), existsSync(join(path, 'escaped'))]).toEqual([
      expect.stringMatching(/-one\n\+two/),
      false,
    ]);
  },
);
