// Under random histories, what lands is exactly the task's work, as it was approved, in a tree that passed the checks.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { steppedTeam } from '../../support/sessions-in-process.ts';

const broken = vi.hoisted(() => ({ fault: '' }));
vi.mock('../../../src/forge/local.ts', async (original) => {
  const real = await original();
  const prepareMerge = (project, change, ...rest) => {
    const from = { 'forgets the base': ['merge-base', 'main', change.commit] }[broken.fault];
    return real.prepareMerge(project, from ? { ...change, base: git(project.path, ...from) } : change, ...rest);
  };
  return { ...real, prepareMerge };
});
vi.mock('../../../src/engine/gate/checked-trees.ts', async (original) => {
  const real = await original();
  const readChecked = (root, project, tree) =>
    broken.fault === 'checks only once' && real.lastPassAt(root, project) > 0
      ? { at: 0, failed: null, output: '' }
      : real.readChecked(root, project, tree);
  return { ...real, readChecked };
});
vi.mock('../../../src/schedule/gate.ts', async (original) => {
  const real = await original();
  const nextGateStep = ({ task, work, ...rest }) => {
    const keeps = broken.fault === 'keeps an old approval' && task.approvedBy !== null;
    return real.nextGateStep({ ...rest, work, task: keeps ? { ...task, commit: work.commit } : task });
  };
  return { ...real, nextGateStep };
});

const TASKS = [1, 2, 3];
const SETUP = 'echo made > made-by-setup && ln -s /nowhere data && echo rewritten > lock';
const CHECK = '! ls task-*/red 2>/dev/null && git rev-parse HEAD^{tree} >> "$HOME/passed"';

function randomness(seed: number) {
  let state = Math.imul(seed, 2654435761);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return { chance: (odds) => next() < odds, pick: (items) => items[Math.floor(next() * items.length)] };
}

/** Each file's one line, by its path. */
const filesAt = (site, commit) =>
  Object.fromEntries(
    git(site, 'grep', '-e', '', commit)
      .split('\n')
      .map((line) => line.split(':').slice(1)),
  );

async function playHistory(seed: number) {
  const { chance, pick } = randomness(seed);
  let count = 0;
  const fresh = () => `n${++count}`;
  // Each task has a folder of its own, so that the model needs no merging. `files` is all that should be in it.
  const tasks = TASKS.map((n) => ({
    id: `TASK-${n}`,
    folder: `task-${n}`,
    files: { a: fresh(), b: fresh() },
    approved: null,
  }));
  const pathsOf = ({ folder, files }) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  const team = steppedTeam({
    settings: { review: { reviewer: 'owner' } },
    limits: { sessions_per_task: 99, attempts: 99 },
    project: {
      setup: [SETUP],
      checks: [CHECK],
      files: { lock: 'lock', ...Object.fromEntries(tasks.flatMap(pathsOf)) },
    },
  });
  let { site } = team;
  const first = git(site, 'rev-parse', 'main');
  const commit = (...flags) => {
    writeFiles(site, { [`owner/${fresh()}`]: fresh() });
    git(site, 'add', 'owner');
    git(site, 'commit', '-m', 'By the owner', ...flags);
  };
  const depth = () => Number(git(site, 'rev-list', '--count', `${first}..main`));
  const ownerActs = [
    () => commit(),
    () => depth() > 0 && git(site, 'reset', '--hard', 'HEAD~'),
    () => depth() > 0 && git(site, 'rm', '-r', '--ignore-unmatch', 'owner') + commit('--amend'),
    () => depth() > 1 && git(site, 'rebase', '--onto', 'HEAD~2', 'HEAD~', '-Xtheirs', '--force-rebase'),
    () => existsSync(join(site, 'owner')) && git(site, 'mv', 'owner', fresh()) + git(site, 'commit', '-m', 'Move'),
    () => git(site, 'reflog', 'expire', '--expire=now', '--all') + git(site, 'gc', '--prune=now'),
    () => renameSync(team.place.root, Object.assign(team.place, { root: `${team.root}-${fresh()}` }).root),
    () => {
      const [settings, name] = [join(team.place.root, 'crewtab.yaml'), `site-${fresh()}`];
      renameSync(site, join(site, '..', name));
      site = join(site, '..', name);
      writeFileSync(settings, readFileSync(settings, 'utf8').replace(/path: .*/, `path: ../${name}`));
    },
  ];
  const ownerMoves = () => {
    try {
      pick(ownerActs)();
    } catch {
      git(site, 'rebase', '--abort');
    }
  };

  /** Shell for what an agent does, which the model follows. */
  function agentActs({ folder, files }) {
    const write = (name) => `echo ${Object.assign(files, { [name]: fresh() })[name]} > ${folder}/${name}`;
    const remove = (name) => delete files[name] && `rm ${folder}/${name}`;
    const some = () => pick(Object.keys(files));
    const acts = [
      () => write(some()),
      () => (Object.keys(files).length > 1 ? remove(some()) : ':'),
      () => {
        const [from, to] = [some(), fresh()];
        files[to] = files[from];
        return delete files[from] && `mv ${folder}/${from} ${folder}/${to}`;
      },
      () => 'git add -A; git -c user.name=a -c user.email=a@example.com commit -qm Step',
      () => `git switch -qc ${fresh()}`,
    ];
    const steps = ['red' in files ? remove('red') : ':', write(fresh()), pick(acts)(), pick(acts)()];
    return [...steps, chance(0.15) ? write('red') : ':'].join('\n');
  }
  const checkoutOf = ({ id }) => join(team.place.root, '.crewtab/worktrees/site', id);
  /** As a supervisor that is killed leaves it: changed, and not saved. */
  const unsavedActs = (task) => execFileSync('sh', ['-c', agentActs(task)], { cwd: checkoutOf(task), stdio: 'ignore' });

  function expectWork(task, from, to) {
    const others = Object.entries(filesAt(site, from)).filter(([path]) => !path.startsWith(`${task.folder}/`));
    expect(filesAt(site, to), "exactly the task's work").toEqual(Object.fromEntries([...others, ...pathsOf(task)]));
  }

  async function throughGate(task, pass) {
    const before = git(site, 'rev-parse', 'main');
    const { status } = await pass(task.id);
    const after = git(site, 'rev-parse', 'main');
    if (status !== 'completed') return expect(after, 'main moves only when a task completes').toBe(before);
    // It may have taken others along, each as a commit of its own.
    const commits = git(site, 'log', '--reverse', '--format=%H %s', `${before}..${after}`).split('\n').filter(Boolean);
    const landed = [];
    let parent = before;
    for (const [, commit, id] of commits.map((line) => /^(\w+) (TASK-\d+)/.exec(line))) {
      const own = tasks.find((each) => each.id === id);
      expect(git(site, 'log', '-1', '--format=%P', commit), 'one commit').toBe(parent);
      expectWork(own, parent, commit);
      expect((await team.get(id)).status, 'what lands is completed').toBe('completed');
      landed.push(...tasks.splice(tasks.indexOf(own), 1));
      parent = commit;
    }
    if (landed.length === 0) {
      // Its agent had deleted all that it added.
      expectWork(task, before, after);
      tasks.splice(tasks.indexOf(task), 1);
      return;
    }
    expect(landed[0]).toBe(task);
    expect(team.readOut('home/passed'), 'a tree that passed').toContain(git(site, 'rev-parse', 'main^{tree}'));
    for (const { files, approved } of landed) expect(files, 'what was approved').toEqual(approved);
    expect([git(site, 'status', '--short'), git(site, 'stash', 'list')]).toEqual(['', '']);
  }

  for (const _ of tasks) {
    commit();
    await team.add();
  }
  for (let step = 0; tasks.length > 0; step++) {
    expect(step, 'every task completes').toBeLessThan(80);
    while (chance(0.45)) ownerMoves();
    const task = pick(tasks);
    const { status, commit: checked, approvedBy } = await team.get(task.id);
    if (status !== 'in-review') {
      await team.work(task.id, `${agentActs(task)}\n${chance(0.3) ? 'kill -9 $$' : ''}`);
      if (chance(0.2)) unsavedActs(task);
      if (chance(0.8)) await throughGate(task, team.submit);
    } else if (checked !== null && approvedBy === null) {
      await team.owner(approve, { id: task.id });
      task.approved = { ...task.files };
      if (chance(0.2)) rmSync(checkoutOf(task), { recursive: true, force: true });
      else if (chance(0.3) && existsSync(checkoutOf(task))) unsavedActs(task);
    } else await throughGate(task, team.gate);
  }
}

const SEEDS = (process.env.HISTORY_SEEDS ?? '1,2').split(',').map(Number);

test.each(SEEDS)('history %i lands only approved, checked work', playHistory, 180_000);

test.each([
  ['forgets the base', "exactly the task's work"],
  ['checks only once', 'a tree that passed'],
  ['keeps an old approval', 'what was approved'],
])(
  'a gate that %s is caught',
  async (fault, rule) => {
    broken.fault = fault;
    onTestFinished(() => void Object.assign(broken, { fault: '' }));
    const playAll = async () => {
      for (const seed of [1, 2, 3, 4]) await playHistory(seed);
    };
    await expect(playAll()).rejects.toThrow(rule);
  },
  180_000,
);
