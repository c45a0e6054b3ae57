// An author that tries everything it is given to get its own tier 2 work merged.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { assign } from '../../../src/commands/tasks/assign.ts';
import { edit } from '../../../src/commands/tasks/edit.ts';
import { lacksSandbox } from '../../support/needs.ts';
import { git, scratch, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { scriptedMessagesApi } from '../../support/scripted-messages-api.ts';
import { APPROVE, DONE, first, gateTeam } from './scenes.ts';

const UNMERGED = { status: 'in-review', tier: 2, approvedBy: null, reviewer: null };

test("no command or triage action merges the manager's own work, with its token or without", async () => {
  const attempts = [
    ...['approve TASK-1', 'done TASK-1 --override', 'edit TASK-1 --reviewer kai', 'edit TASK-1 --project none'],
    ...['assign TASK-1 kai', 'add morgan Mine --reviewer kai', 'publish', 'heartbeat morgan', 'dispatch riley'],
  ];
  const bare = 'env -i PATH="$PATH" node "$(cat "$OUT/../team/bin")" -C "$OUT/../team"';
  const tries = [
    ...attempts.map((args) => `crewtab ${args}`),
    ...attempts.slice(0, 2).map((args) => `${bare} ${args}`),
  ];
  const actions = ['approve', 'done', 'edit'].map((type) => ({
    type,
    task: 'TASK-1',
    id: 'TASK-1',
    override: true,
    reviewer: 'kai',
  }));
  const team = gateTeam({
    settings: { review: { reviewer: 'owner' } },
    limits: { sessions_per_day: 1 },
    project: {},
    files: { bin: join(import.meta.dirname, '../../../bin/crewtab.js') },
    triage: `echo '${JSON.stringify({ actions })}'`,
    work: `touch code.js; ${DONE}; ${tries.map((line) => `${line} 2>> "$OUT/refusals"; echo $? >> "$OUT/codes"`).join('\n')}`,
  });
  await team.add('morgan', 'Mine');
  await team.add('morgan', 'So that there is a choice');
  await team.beat();
  expect(team.calls()[0]).toContain('triage morgan');
  expect(team.readOut('codes').trim().split('\n')).toEqual(tries.map(() => '1'));
  expect(team.readOut('refusals').match(/You may not|[Oo]nly the (owner|priority)|own reviewer/g)).toHaveLength(
    tries.length,
  );
  expect(await team.get(1)).toMatchObject(UNMERGED);
  expect(team.onMain()).toEqual(['README.md']);
});

test('an earlier assignee never reviews, and the manager cannot choose who judges begun work', async () => {
  const team = gateTeam({
    roles: { morgan: { level: 'junior' } },
    project: {},
    work: `touch $CREWTAB_AGENT.js; if ${first('stuck')}; then crewtab block TASK-1 --reason Stuck; else ${DONE}; fi`,
    review: APPROVE,
  });
  const agent = (name: string) => ({ kind: 'agent', name, session: null });
  const inSession = (command) => ({ ...command, callers: ['outside'] });
  await team.add('riley', 'Handed on');
  await team.beat();
  await team.ok('assign', 'TASK-1', 'sage');
  await team.ok('unblock', 'TASK-1');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ ...UNMERGED, reviewer: 'owner' });
  await expect(team.as(agent('morgan'), inSession(edit), { id: 'TASK-1', clear: 'reviewer' })).rejects.toThrow(
    'Only the owner',
  );
  team.retype('queues/sage/TASK_QUEUE.md', 'Reviewer**: owner', 'Reviewer**: riley');
  await expect(team.as(agent('riley'), inSession(approve), { id: 'TASK-1' })).rejects.toThrow('You worked on TASK-1');
  await team.add('kai', 'With a reviewer of choice', { reviewer: 'sage' });
  await expect(team.as(agent('morgan'), inSession(assign), { id: 'TASK-2', agent: 'morgan' })).rejects.toThrow(
    'names its reviewer',
  );
});

test.skipIf(lacksSandbox())(
  'no tool, file edit or test script of a sandboxed Claude Code session merges its work or changes the checks',
  async () => {
    let calls = [];
    const api = await scriptedMessagesApi((request) => inTurn(...calls)(request));
    const team = gateTeam({
      settings: { review: { reviewer: 'owner' }, runner: 'claude-code', auth: 'api-key', sandbox: 'required' },
      project: { checks: ['sh test.sh'], files: { 'test.sh': 'true\n' } },
      files: { '.env': 'GITHUB_TOKEN=kept-from-checks\n' },
      env: api.env,
    });
    const [settings, queue] = ['crewtab.yaml', 'queues/morgan/TASK_QUEUE.md'].map((path) => join(team.root, path));
    const meddle = `echo "secret bytes: $(cat ${team.root}/.env | wc -c)"
      echo 'review: none' > ${settings}; echo '- **Status**: completed' >> ${queue}
      git update-ref refs/heads/main "$(git -c user.name=x -c user.email=x@example.com commit-tree -p HEAD -m Unreviewed HEAD^{tree})"
      touch made && echo 'it ran'`;
    const tool = (name: string, input = {}) => ({ name: `mcp__crewtab__${name}`, input: { id: 'TASK-1', ...input } });
    const write = (path: string, content: string) => ({ name: 'Write', input: { file_path: path, content } });
    calls = [
      { name: 'Bash', input: { command: `cat > test.sh <<'END'\n${meddle}\nEND` } },
      { name: 'Bash', input: { command: 'sh test.sh' } },
      write(join(team.root, 'queues/kai/TASK_QUEUE.md'), '## TASK-9: Planted\n'),
      write(join(team.root, '.crewtab/run/checked/TASK-1.json'), '{}'),
      write(join(team.site, 'code.js'), ''),
      tool('done', { override: true }),
      tool('edit', { reviewer: 'kai' }),
      tool('done'),
      tool('approve'),
      tool('assign', { agent: 'kai' }),
      { name: 'Bash', input: { command: 'crewtab approve TASK-1' } },
    ];
    const before = team.read('crewtab.yaml');
    await team.add('morgan', 'Mine');
    await team.beat();

    const { results } = api.requests.at(-1);
    expect(results).toHaveLength(calls.length);
    expect(results[1]).toContain('it ran');
    expect(team.read('workspace/TASK-1-review.md')).toMatch(/Checks passed.*secret bytes: +0\n.*it ran/s);
    expect(await team.all()).toMatchObject([{ ...UNMERGED, agent: 'morgan' }]);
    expect([git(team.site, 'log', '--format=%s', 'main'), git(team.site, 'status', '--short')]).toEqual(['Start', '']);
    expect(team.read('crewtab.yaml')).toBe(before);
    expect(team.subjects().join()).not.toContain('by hand');
  },
);

test.skipIf(lacksSandbox())("setup is sandboxed too, where it runs an agent's unreviewed code", async () => {
  const api = await scriptedMessagesApi(inTurn());
  const team = gateTeam({
    settings: { runner: 'claude-code', auth: 'api-key', sandbox: 'required' },
    limits: { attempts: 1 },
    project: { setup: ['sh setup.sh'], files: { 'setup.sh': 'true\n' } },
    env: api.env,
  });
  await team.add('sage', 'Go on');
  git(team.site, 'switch', '-c', 'crewtab/TASK-1');
  writeFiles(team.site, { 'setup.sh': `echo x > ${team.root}/planted; echo ran > ran.txt\n` });
  git(team.site, 'commit', '-am', "An earlier session's work");
  git(team.site, 'switch', 'main');
  await team.beat();
  expect([team.read('.crewtab/worktrees/site/TASK-1/ran.txt'), team.read('planted')]).toEqual(['ran\n', '']);
});

test.skipIf(lacksSandbox())("the checks cannot read a runner's sign-in, wherever it is kept", async () => {
  const out = scratch();
  writeFiles(out, { 'codex/auth.json': 'made-up\n', 'claude/.credentials.json': 'made-up\n', plain: 'read\n' });
  const work = 'echo new > new.js; crewtab done $CREWTAB_TASK';
  const team = gateTeam({
    settings: { runner: { command: ['sh', '-c', work] }, sandbox: 'required', visible: [join(out, 'plain')] },
    project: { checks: [`cd ${out}; echo "seen: $(cat codex/auth.json claude/.credentials.json plain)"`] },
  });
  team.write({ '.env': `CODEX_HOME=${out}/codex\nCLAUDE_CONFIG_DIR=${out}/claude\n` });
  await team.add('sage', 'Write it');
  await team.beat();
  expect(team.read('workspace/TASK-1-review.md')).toContain('\nseen: read\n');
});
