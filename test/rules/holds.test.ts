import { chmodSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { status } from '../../src/commands/board/status.ts';
import { lint } from '../../src/commands/files/lint.ts';
import { pause } from '../../src/commands/sessions/pause.ts';
import { resume } from '../../src/commands/sessions/resume.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { cancel } from '../../src/commands/tasks/cancel.ts';
import { writeTable } from '../../src/format/table.ts';
import { spendingRow } from '../../src/schedule/spending.ts';
import { writeNote } from '../../src/store/local/notes.ts';
import { openSession, removeSession } from '../../src/store/local/sessions.ts';
import { noteWindows } from '../../src/store/local/usage-windows.ts';
import { PACES } from '../../src/store/records/pace.ts';
import { PAUSES } from '../../src/store/records/records.ts';
import { HOUR, timestamp } from '../../src/task/time.ts';
import { commitIn } from '../engine/gate/scenes.ts';
import { slackTeam } from '../engine/slack/scene.ts';
import { git, until, writeFiles } from '../support/scratch.ts';
import { lacksRedis, startRedis, startWorker } from '../support/workers.ts';

/** Writes files, and returns how to put them back. */
function edit({ team }, files) {
  const before = Object.keys(files).map((path) => [path, team.read(path)]);
  team.write(files);
  return () => team.write(Object.fromEntries(before));
}
const append = (scene, path, text) => edit(scene, { [path]: scene.team.read(path) + text });
const retype = (scene, from, to) => edit(scene, { 'crewtab.yaml': scene.team.read('crewtab.yaml').replace(from, to) });
/** A hand edit, so that the heartbeat has something to commit. */
const addRule = (scene) => append(scene, 'RULES.md', '- Be brief\n');

function spend(scene, count, changes) {
  const ended = timestamp(scene.clock.now);
  const call = { ended, started: ended, agent: 'kai', mode: 'work', task: '', runner: 'command', outcome: 'exited' };
  const row = { ...call, inputTokens: 1, outputTokens: 1, usd: 0, countedUsd: 0, ...changes };
  const table = writeTable({ title: 'Spending', row: spendingRow }, Array(count).fill(row));
  return edit(scene, { [`records/spending/${ended.slice(0, 10)}.md`]: table });
}

function outage(scene, scope, name) {
  const [since, until] = [scene.clock.now, scene.clock.now + HOUR].map(timestamp);
  scene.team.write({ [PAUSES.path]: writeTable(PAUSES, [{ scope, name, model: '', since, until, reason: 'Out' }]) });
  return () => scene.run(resume);
}

const SECRET = 'k3Jx9-made-up-Zq81mP0w';
const READY = '## TASK-1: Mend it\n- **Status**: queued\n';

/** Each begins its cause, and returns what ends it. */
const CAUSES = {
  'a failing hook': [
    /git commit failed.*No commits today/,
    (scene) => {
      addRule(scene);
      const hook = join(scene.team.root, '.git/hooks/pre-commit');
      scene.team.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho No commits today; exit 1\n' });
      chmodSync(hook, 0o755);
      return () => rmSync(hook);
    },
  ],
  'a failing signer': [
    /git commit failed.*sign/,
    (scene) => {
      addRule(scene);
      scene.team.git('config', 'commit.gpgsign', 'true');
      scene.team.git('config', 'gpg.program', 'false');
      return () => scene.team.git('config', 'commit.gpgsign', 'false');
    },
  ],
  'a stale index.lock': [
    /holds .*index\.lock/,
    ({ team }) => {
      const lock = join(team.root, '.git/index.lock');
      team.write({ '.git/index.lock': '' });
      utimesSync(lock, new Date(Date.now() - HOUR), new Date(Date.now() - HOUR));
      return () => rmSync(lock);
    },
  ],
  'another branch, whose settings have no Slack': [
    /but draft is checked out/,
    (scene) => {
      scene.team.git('switch', '-qc', 'draft');
      retype(scene, /^slack:\n( .*\n)+/m, '');
      scene.team.git('commit', '-qam', 'No Slack');
      return () => scene.team.git('switch', '-q', '-');
    },
  ],
  'a broken pause': [/pauses\.md:1.*cannot be read/, (scene) => edit(scene, { 'records/pauses.md': '| oops |\n' })],
  'a broken host': [/host\.md:1.*cannot be read/, (scene) => edit(scene, { 'records/host.md': '| oops |\n' })],
  'a broken row of spending': [
    /spending.*inputTokens cannot be read/,
    (scene) => {
      const undo = spend(scene, 1, { inputTokens: 777 });
      const path = `records/spending/${timestamp(scene.clock.now).slice(0, 10)}.md`;
      edit(scene, { [path]: scene.team.read(path).replace('777', '1e+21') });
      return undo;
    },
  ],
  'a typo in the settings': [/crewtab\.yaml:\d+.*limts/, (scene) => append(scene, 'crewtab.yaml', 'limts: 3\n')],
  'a typo that was committed': [
    /crewtab\.yaml:\d+.*revew/,
    (scene) => {
      const undo = append(scene, 'crewtab.yaml', 'revew: none\n');
      scene.team.git('commit', '-qam', 'A typo');
      return undo;
    },
  ],
  'a broken queue': [
    /unknown status "maybe"/,
    (scene) => {
      const path = 'queues/kai/TASK_QUEUE.md';
      scene.team.write({ [path]: READY.replace('queued', 'maybe') });
      return () => scene.team.write({ [path]: READY });
    },
  ],
  'a missing role': [
    /agents\/kai\.md/,
    (scene) => {
      const undo = edit(scene, { 'agents/kai.md': '' });
      rmSync(join(scene.team.root, 'agents/kai.md'));
      return undo;
    },
  ],
  'a secret in RULES.md': [
    /RULES\.md: .*not committed.*DB_PASSWORD/,
    (scene) => append(scene, 'RULES.md', `- ${SECRET}\n`),
  ],
  'a secret in STATUS.md': [/STATUS\.md: .*not committed.*DB_PASSWORD/, (scene) => append(scene, 'STATUS.md', SECRET)],
  'low disk': [/Free disk space/, (scene) => retype(scene, 'free_disk_mb: 0', 'free_disk_mb: 999999999')],
  'a cap': [/has reached limits\.usd_per_day/, (scene) => spend(scene, 1, { usd: 50, countedUsd: 50 })],
  'supervisors that keep dying': [/lost their supervisor/, (scene) => spend(scene, 3, { outcome: 'crashed' })],
  "the owner's pause": [
    /The team is paused/,
    async ({ run }) => {
      await run(pause);
      return () => run(resume);
    },
  ],
  'a runner that is out': [/Runner command is paused/, (scene) => outage(scene, 'runner', 'command')],
  'a usage window that is nearly used': [
    /85% of its 5-hour usage window/,
    (scene) => {
      noteWindows(scene.team.root, 'claude-code', [{ minutes: 300, percent: 85, resetsAt: scene.clock.now + HOUR }]);
      return () => scene.run(resume);
    },
  ],
  'a project that is out': [/Project site is paused/, (scene) => outage(scene, 'project', 'site')],
  'an inbox that cannot be read': [
    /INBOX\.md is not UTF-8/,
    (scene) => {
      const undo = edit(scene, { 'queues/sage/INBOX.md': '' });
      writeFileSync(join(scene.team.root, 'queues/sage/INBOX.md'), Buffer.from([0x41, 0xff, 0x0a]));
      return undo;
    },
  ],
  'a failed publish': [
    /Publishing site failed: refused/,
    (scene) => {
      const pace = { project: 'site', failures: 3, error: 'refused' };
      return edit(scene, { [PACES.path]: writeTable(PACES, [pace]) });
    },
  ],
  'a sync that waits': [
    /Sync has been waiting.*No route/,
    ({ team }) => {
      writeNote(team.root, 'sync', { since: '2026-01-05T10:00:00Z', cause: 'No route' });
      return () => writeNote(team.root, 'sync', null);
    },
  ],
  'a failure that nothing foresaw': [
    /riley's last heartbeat failed: E[A-Z]+/,
    ({ team }) => {
      const lock = join(team.root, '.crewtab/run/team.lock');
      rmSync(lock);
      mkdirSync(lock);
      return () => rmSync(lock, { recursive: true });
    },
  ],
};

async function stage(options = {}) {
  const project = { publish: { command: 'true', every: '1h' } };
  const scene = await slackTeam({
    project,
    files: { 'RULES.md': '# Rules\n', 'queues/kai/TASK_QUEUE.md': READY },
    ...options,
  });
  scene.team.write({ '.env': `DB_PASSWORD=${SECRET}\n` });
  const beat = (agent = 'riley') => scene.beat(agent).catch(() => {});
  await beat();
  const needs = async () => (await scene.run(status)).needsYou.map(({ text }) => text);
  return { ...scene, beat, needs };
}

async function expectToldOnce(scene, pattern, begin) {
  const { slack, beat, needs } = scene;
  const before = (await slack.messages()).length;
  const posted = async () => (await slack.messages()).slice(before);
  const end = await begin(scene);
  await beat();
  await beat();
  expect(await needs()).toEqual([expect.stringMatching(pattern)]);
  expect(await posted()).toEqual([expect.stringMatching(new RegExp(`^ALERT: .*${pattern.source}`))]);
  await end();
  await beat();
  await beat();
  expect(await needs()).toEqual([]);
  expect((await posted()).slice(1)).toEqual([expect.stringMatching(new RegExp(`^RESOLVED: .*${pattern.source}`))]);
}

test('every cause that holds work up is in status, and in Slack once when it begins and once when it ends', async () => {
  const scene = await stage();
  for (const [name, [pattern, begin]] of Object.entries(CAUSES)) {
    await expectToldOnce(scene, pattern, begin).catch((error) => {
      error.message = `${name}: ${error.message}`;
      throw error;
    });
  }
  expect((await scene.slack.messages()).join()).not.toContain(SECRET);
}, 180_000);

test('a migration that waits is told too', async () => {
  const old = {
    project: null,
    agent: 'sage',
    mode: 'work',
    task: 'TASK-9',
    startedAt: timestamp(Date.now()),
  };
  const fresh = await slackTeam({
    settings: { format: undefined },
    files: { 'queues/kai/TASK_QUEUE.md': READY, [PAUSES.path]: writeTable(PAUSES, []) },
  });
  const { lock, session } = openSession(fresh.team.root, {
    ...old,
    engine: { runner: 'claude-code', model: 'opus' },
    budgetUsd: 0,
    attempt: 1,
    resumed: false,
  });
  const needs = async () => (await fresh.run(status)).needsYou.map(({ text }) => text);
  await expectToldOnce({ ...fresh, needs }, /The migration to format 2 waits/, () => () => {
    lock.release();
    removeSession(fresh.team.root, session.id);
  });
});

test('a supervisor that cannot commit says so by itself, and the heartbeats add no second alert', async () => {
  const hook = '.git/hooks/pre-commit';
  const work = `[ -e "$OUT/broke" ] || { touch "$OUT/broke"; while [ ! -e "$OUT/go" ]; do sleep 0.05; done; exit; }; crewtab done "$CREWTAB_TASK" --summary Done`;
  const { team, slack, beat, needs } = await stage({ project: undefined, work });
  await team.ok('dispatch', 'kai');
  await until(() => team.calls().length === 1, 'the agent runs');
  team.write({ [hook]: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(team.root, hook), 0o755);
  team.release('go');
  await until(async () => (await slack.messages()).length > 0, 'the alert is posted');
  await until(async () => (await needs()).some((text) => text.includes('has died')), 'the supervisor ends');
  await beat();
  expect(await slack.messages()).toEqual([
    expect.stringMatching(/^ALERT: The supervisor of TASK-1 failed: git commit failed/),
  ]);
  rmSync(join(team.root, hook));
  await team.runUntilIdle();
  expect((await slack.messages()).slice(1)).toEqual([expect.stringMatching(/^RESOLVED: The supervisor/)]);
  expect(await needs()).toEqual([]);
});

test('an outage whose pause runs out and is renewed is one alert, and a cap is told at 80% and at 100% only', async () => {
  const scene = await stage();
  const { slack, beat, clock } = scene;
  outage(scene, 'runner', 'command');
  await beat();
  clock.now += 2 * HOUR;
  await beat();
  outage(scene, 'runner', 'command');
  for (const usd of [40, 50, 45, 50]) {
    spend(scene, 1, { mode: 'triage', usd, countedUsd: usd });
    await beat();
  }
  expect(await slack.messages()).toEqual(
    [/is paused/, /passed 80%/, /has reached/].map((it) => expect.stringMatching(it)),
  );
});

test('status shows a publish that waits for its pace, and lint an edit that is kept out of git', async () => {
  const scene = await stage();
  const now = timestamp(scene.clock.now);
  edit(scene, { [PACES.path]: writeTable(PACES, [{ project: 'site', published: now, wanted: now, failures: 0 }]) });
  await scene.beat();
  expect(await scene.needs()).toEqual([expect.stringMatching(/publish of site waits: it goes out by itself after/)]);
  expect(await scene.slack.messages()).toEqual([]);
  append(scene, 'RULES.md', SECRET);
  expect(await scene.run(lint)).toMatchObject([{ path: 'RULES.md', message: expect.stringContaining('DB_PASSWORD') }]);
});

test('the command that cron runs tells of settings that cannot be read, with the token from .env', async () => {
  const { team, slack } = await slackTeam();
  delete team.env.SLACK_BOT_TOKEN;
  team.write({ '.env': `SLACK_BOT_TOKEN=${slack.token}\n`, 'crewtab.yaml': 'agents: [\n' });
  for (const agent of ['sage', 'kai']) expect((await team.run('heartbeat', agent)).code).not.toBe(0);
  expect(await slack.messages()).toEqual([
    expect.stringMatching(/^ALERT: Nothing starts .*crewtab\.yaml.* — crewtab lint$/),
  ]);
});

test('a branch that has diverged from its upstream is told too', async () => {
  const scene = await stage({ project: { push: true } });
  const { site, out } = scene.team;
  git(out, 'clone', '--bare', site, 'origin.git');
  git(site, 'remote', 'add', 'origin', join(out, 'origin.git'));
  await expectToldOnce({ ...scene, beat: () => scene.beat('morgan') }, /have diverged/, async () => {
    await scene.run(cancel, { id: 'TASK-1' });
    commitIn(site, { 'theirs.txt': 'x' });
    git(site, 'push', '-u', 'origin', 'main');
    git(site, 'reset', '--hard', 'HEAD~');
    commitIn(site, { 'mine.txt': 'x' });
    await scene.run(add, { agent: 'sage', title: 'Work' });
    await scene.team.runUntilIdle();
    return () => git(site, 'pull', '--rebase');
  });
});

test.skipIf(process.platform !== 'linux')('a sandbox that does not work is told too', async () => {
  const scene = await stage({ project: undefined, settings: { sandbox: undefined } });
  const { team } = scene;
  await expectToldOnce(scene, /Install bubblewrap/, async () => {
    writeFiles(team.out, { 'bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1' });
    team.env.PATH = `${team.out}/bin:${team.env.PATH}`;
    await team.ok('dispatch', 'kai');
    await team.quiet();
    return () => scene.run(resume);
  });
});

test.skipIf(lacksRedis())('a label with no worker is told too', async () => {
  const { env } = await startRedis();
  const scene = await stage({ project: { runs_on: 'big' } });
  const { team } = scene;
  await scene.run(cancel, { id: 'TASK-1' });
  team.write({ '.env': `${team.read('.env')}\nCREWTAB_REDIS_URL=${env.CREWTAB_REDIS_URL}\n` });
  const worker = await startWorker(team, 'one', { env });
  await scene.beat();
  await expectToldOnce(scene, /no worker has the label big/, async () => {
    worker.child.kill('SIGTERM');
    await worker.exited;
    return () => startWorker(team, 'two', { env });
  });
});
