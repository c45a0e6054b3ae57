// Two months of a team, with the product's own planner, gate and counting. The world around them is drawn from a seed.
// Each rule is checked against the world's own books, never against what the planner was told.

import assert from 'node:assert';
import { runnerFor } from '../../src/job/runners/runner-for.ts';
import { UNCHECKED } from '../../src/rules/tasks/move.ts';
import { countedUsd, countSession, pausesAfter } from '../../src/schedule/after-call.ts';
import { nextGateStep } from '../../src/schedule/gate.ts';
import { followersOf, isCleared, nextBatchStep } from '../../src/schedule/merge-queue.ts';
import { planStarts, submittedTasks } from '../../src/schedule/plan.ts';
import { reviewPolicy } from '../../src/schedule/team-state.ts';
import { planUpkeep } from '../../src/schedule/upkeep.ts';
import { taskFields } from '../../src/task/task.ts';
import { DAY, HOUR, MINUTE, timestamp } from '../../src/task/time.ts';
import { statusAfter } from '../../src/task/transitions.ts';
import { readSettings } from '../../src/team/read-settings.ts';
import { roleSchema } from '../../src/team/role.ts';

const AGENTS = Array.from({ length: 10 }, (_, at) => `agent${at}`);
const { settings: usual } = readSettings(`
agents: [${AGENTS}]
heartbeat: { every: 1h }
projects: { site: { path: ../site } }
review: { reviewer: agent1 }
limits: { sessions: 4, sessions_per_day: 150, usd_per_day: 200, usd_per_agent_day: 60 }`);
const { limits } = usual;
const roles = new Map(
  AGENTS.map((name, at) => [
    name,
    { ...roleSchema.parse(at % 3 ? { sessions: at % 3 === 1 ? 3 : 1 } : { fallback: { model: 'sonnet' } }), name },
  ]),
);
const policy = reviewPolicy(usual, roles);
const sum = (rows) => rows.reduce((total, row) => total + row.usd, 0);

export function simulate({
  seed = 1,
  tasks: taskCount = 2500,
  days = 60,
  plan = planStarts,
  gate = nextGateStep,
  split = nextBatchStep,
  upkeep = planUpkeep,
  plans = 'approve',
} = {}) {
  const settings = { ...usual, plans };
  const goals = [];
  // A tree is named by the submissions in it: `main` by its last, which is enough.
  let main = 'start';
  const verdicts = new Map();
  const random = () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
  const below = (count) => Math.floor(random() * count);
  const seen = new Proxy({}, { get: (counts, key) => counts[key] ?? 0 });
  // `time` is true time. The machine's clock is `time + skew`, and `gained` is all that it has jumped forward.
  let [time, skew, gained] = [0, 0, 0];
  const now = () => Date.UTC(2027, 0, 1) + time + skew;
  const all = new Map();
  let [open, running, spending, pauses, books] = [[], [], [], [], []];
  let outage = { kind: 'limited', until: 0, calls: 0 };

  const state = () => ({
    ...{
      now: now(),
      settings,
      roles,
      tasks: [...open, ...goals.filter(({ status }) => status === 'cancelled')],
      running,
      pauses,
      paces: [],
      shortage: null,
    },
    spending: spending.filter((row) => row.at > now() - DAY),
    goalSpending: new Map(goals.map((goal) => [goal.id, goal.counted])),
    statusOf: (id) => all.get(id).status,
    ...{ faulty: new Set(), orders: new Map(), waitingAtGate: new Set() },
  });
  const move = (task, name, changes = {}) =>
    Object.assign(task, changes, { status: statusAfter(name, task, ['crewtab', 'assignee', 'owner']) });
  const escalate = (task, reason) => {
    seen.escalations++;
    move(task, 'block', { blockedReason: reason, blockedAt: timestamp(now()) });
  };
  const lastDay = () => (books = books.filter(({ at }) => at > time + gained - DAY));

  function add(more = {}) {
    const id = `TASK-${all.size + 1}`;
    const earlier = all.size > 0 && random() < 0.2 ? all.get(`TASK-${all.size - below(Math.min(all.size, 30))}`) : null;
    const dependsOn = earlier && !earlier.kind && !earlier.partOf ? [earlier.id] : [];
    const fields = taskFields.parse({ title: id, priority: 1 + below(4), dependsOn });
    const truth = { added: time, left: random() < 0.01 ? 14 : 1 + below(1.3), stuck: random() < 0.02 };
    const task = { ...fields, ...truth, id, agent: AGENTS[below(10)], sessions: 0, fruitless: 0, ...more };
    // One that is typed by hand waits as `queued`.
    if (task.dependsOn.length > 0 && random() < 0.5) task.status = 'blocked';
    all.set(id, task);
    open.push(task);
    return task;
  }

  const partsOf = (goal) => open.filter(({ partOf }) => partOf === goal.id);
  const finish = (task, name) => {
    move(task, name, { blockedReason: null, proposedAt: null });
    open = open.filter((other) => other !== task);
    // Whatever was running on it is stopped, and has spent what it has.
    for (const run of running)
      if (run.task === task.id && !run.leader) Object.assign(run, { ending: 'stopped', at: time });
  };

  /** Some have a budget, and some a part that the owner typed before there was any plan. */
  function addGoal() {
    const books = { approvals: 0, proposals: 0, paid: 0, counted: 0, stuck: random() < 0.1 };
    const budgetUsd = random() < 0.5 ? 4 + below(20) : null;
    const goal = add({ kind: 'goal', agent: settings.manager, dependsOn: [], budgetUsd, ...books });
    goals.push(goal);
    if (random() < 0.3) add({ partOf: goal.id, dependsOn: [] });
  }

  function approve(goal, isByOwner) {
    assert(isByOwner || plans === 'auto', 'a plan starts without its approval');
    assert(goal.approvals++ < goal.proposals, 'a plan is carried out twice');
    const parts = [];
    for (let left = 1 + below(4); left > 0; left--)
      parts.push(add({ partOf: goal.id, left: 1, dependsOn: random() < 0.5 ? parts.slice(-1) : [] }).id);
    const counts = { plansApproved: goal.plansApproved + 1, attempts: 0, strikes: 0, sessions: 0 };
    move(goal, 'approve a plan of', { ...counts, parts: [...goal.parts, ...parts], proposedAt: null });
    seen.plansApproved++;
  }

  function planned(goal, { ending }) {
    if (ending !== 'exited' || goal.stuck) return;
    if (goal.approvals > 0 && random() < 0.7) {
      seen.goalsReached++;
      return finish(goal, 'conclude');
    }
    goal.proposals++;
    move(goal, 'submit', { proposedAt: timestamp(now()) });
    if (goal.approvals >= limits.plans_per_goal) escalate(goal, 'limits.plans_per_goal');
  }

  /** The owner answers plans, gives more money, and now and then cancels a goal in its file. */
  function tendGoals() {
    for (const goal of open.filter(({ kind }) => kind === 'goal')) {
      const isPastCap = goal.proposedAt !== null && goal.approvals >= limits.plans_per_goal;
      if (isPastCap || random() < 0.05) finish(goal, 'cancel');
      else if (goal.status === 'blocked' && goal.budgetUsd !== null) {
        goal.budgetUsd += 30;
        seen.budgetsRaised++;
      } else if (goal.status !== 'in-review' || plans === 'auto') continue;
      else if (random() < 0.85) approve(goal, true);
      else move(goal, 'reject a plan of', { proposals: goal.approvals, proposedAt: null, attempts: 0, strikes: 0 });
    }
  }

  /** How a call will end, what it will cost and how long it will take. */
  function fate({ mode, task, model, budgetUsd }) {
    if (mode === 'gate')
      return { ending: random() < 0.02 ? 'crashed' : 'exited', usd: 0, takes: (5 + below(25)) * MINUTE };
    if (
      time < outage.until &&
      { limited: model === 'opus', unprepared: mode === 'work', unavailable: true }[outage.kind]
    ) {
      assert(++outage.calls <= 30, 'an outage is retried without end');
      return { ending: outage.kind, usd: 0, takes: 5000 };
    }
    const wants = random() < 0.02 ? 12 : random() * 2;
    const mishap = ['crashed', 'failed', 'stalled', 'deadline'][below(120)] ?? 'exited';
    const ending = wants > budgetUsd ? 'budget' : mishap;
    const progress = mode === 'work' && !task.stuck && (ending === 'exited' || random() < 0.5);
    return { ending, progress, usd: Math.min(wants, budgetUsd), takes: (1 + below(mode === 'work' ? 40 : 8)) * MINUTE };
  }

  function begin(start) {
    const { mode, agent, task } = start;
    const sessions = running.filter((run) => run.mode !== 'gate');
    assert(!running.some((run) => run.task === task.id), 'a task runs twice at once');
    if (mode === 'gate') {
      const passes = running.filter((run) => run.mode === 'gate' && !run.leader);
      assert(passes.length < limits.sessions, 'too many checks run at once');
      if (passes.length > 0) seen.sideBySide++;
    } else {
      const own = sessions.filter((run) => run.agent === agent).length;
      assert(own < roles.get(agent).sessions, 'an agent has two sessions, or more than its role allows');
      if (own > 0) seen.secondSessions++;
      assert(sessions.length < limits.sessions, 'limits.sessions is passed');
      assert(lastDay().length + sessions.length < limits.sessions_per_day, 'limits.sessions_per_day is passed');
    }
    assert((mode === 'plan') === (task.kind === 'goal'), 'a goal is worked on, or a task planned');
    if (mode === 'work' && task.partOf !== null) {
      assert(all.get(task.partOf).approvals > 0, 'a part starts before its approval');
      assert(all.get(task.partOf).status !== 'cancelled', 'a part of a cancelled goal starts');
    }
    if (mode === 'plan') {
      assert(task.proposals === task.approvals, 'a goal is planned while its plan waits');
      assert(task.approvals === 0 || partsOf(task).length === 0, 'a goal is judged before its parts are finished');
      move(task, 'start', { attempts: task.attempts + 1, notBefore: null });
    }
    if (mode === 'review') assert(agent !== task.agent, 'an agent reviews its own work');
    if (mode === 'work') {
      assert(!task.dependsOn.some((id) => all.get(id).status !== 'completed'), 'a task starts before its dependency');
      assert(task.sessions < limits.sessions_per_task, 'limits.sessions_per_task is passed');
      assert(task.fruitless < limits.attempts, 'limits.attempts is passed');
      move(task, 'start', { attempts: task.attempts + 1, notBefore: null });
      const begun = open.filter((other) => other.agent === agent && other.status === 'in-progress' && !other.kind);
      assert(begun.length <= limits.wip, 'limits.wip is passed');
    }
    const drawn = fate(start);
    const claim = { task: task.id, attempt: task.attempts, started: true, startedAt: timestamp(now()) };
    const leads = mode === 'gate' && isCleared(task, policy);
    assert(!leads || !running.some((run) => run.leads), 'two batches run at once');
    const run = { ...start, ...drawn, ...claim, leads, base: main, at: time + drawn.takes };
    running.push(run);
    for (const { id, agent } of leads ? followersOf(task, submittedTasks(state()), state()) : [])
      running.push({ mode, agent, task: id, budgetUsd: 0, leader: run, at: Infinity });
  }

  const nameOf = (task) => `${task.id}@${task.submitted.work.commit}`;
  const treeOf = (base, tasks) => [base, ...tasks.map(nameOf)].join();

  function runChecks(base, tasks) {
    const tree = treeOf(base, tasks);
    assert(verdicts.get(tree) !== 'passed', 'a tree that passed is checked again');
    for (const { submitted } of tasks) submitted.firstBase ??= base;
    const fails = ({ submitted }, at) =>
      submitted.isRed || (submitted.clashes && (at > 0 || base !== submitted.firstBase));
    verdicts.set(tree, tasks.some(fails) ? 'failed' : 'passed');
    return verdicts.get(tree);
  }

  /** True if the batch has landed. */
  function passBatch(line) {
    for (let members = line; ; ) {
      const step = split(members.map((_, at) => verdicts.get(treeOf(main, members.slice(0, at + 1))) ?? 'unknown'));
      if (step.kind === 'alone') return false;
      members = members.slice(0, step.count);
      seen[`batch ${step.kind}`]++;
      if (step.kind === 'land') return moveMain(members) ?? true;
      if (runChecks(main, members) === 'failed') seen.batchesSplit++;
    }
  }

  /** The gate is told what it would find. What it lands is held to what the work really is. */
  function passGate(task, { leads, base }, followers) {
    const { work, conflicts } = task.submitted;
    const isAlone = followers.length === 0 || verdicts.has(treeOf(main, [task]));
    if (!isAlone && passBatch([task, ...followers.filter(({ status }) => status === 'in-review')])) return;
    const merge = conflicts ? { kind: 'conflict', branch: 'main', files: ['a'] } : { kind: 'ready' };
    const hasTurn = leads || !running.some((run) => run.leads);
    let checks = { kind: verdicts.get(treeOf(main, [task])) === 'passed' ? 'passed' : 'not-run' };
    for (let onto = leads ? main : base; ; onto = main) {
      const step = gate({ task, policy, work, merge, checks, hasTurn, mendsMain: false, dueAt: 0, now: now() });
      seen[`gate ${step.kind}`]++;
      if (step.kind === 'run-checks') {
        const passed = verdicts.get(treeOf(onto, [task])) === 'passed' || runChecks(onto, [task]) === 'passed';
        checks = passed ? { kind: onto === main ? 'passed' : 'passed-earlier' } : { kind: 'failed', command: 'test' };
      } else if (step.kind === 'record') Object.assign(task, step.changes);
      else if (step.kind === 'merge') return moveMain([task]);
      else if (step.kind === 'return')
        return move(task, 'return', { ...UNCHECKED, returned: step.objection.headline, left: 1 });
      else return assert(['await-review', 'queue'].includes(step.kind));
    }
  }

  function moveMain(tasks) {
    assert(
      verdicts.get(treeOf(main, tasks)) === 'passed',
      'main moves to a tree that fails its checks, or has had none',
    );
    assert(!running.some((run) => run.leads), 'main moves under a batch');
    for (const task of tasks) land(task);
    main = nameOf(tasks.at(-1));
  }

  function land(task) {
    const { work, isRed, conflicts, reviewed } = task.submitted;
    assert(!isRed, 'work that fails its checks is merged');
    assert(!conflicts && work.objection === null, 'work that must not be merged is merged');
    assert(reviewed || work.tier === 1, 'work is merged without its review');
    move(task, 'complete');
    open = open.filter((other) => other !== task);
    seen.completed++;
    seen.longestDays = Math.max(seen.longestDays, (time - task.added) / DAY);
  }

  /** What the agent did, and the world's own count of it. */
  function work(task, { mode, ending, progress, usd, budgetUsd }) {
    if (mode === 'review' && ending === 'exited') {
      if (random() < 0.1) move(task, 'return', { returned: 'Rejected', ...UNCHECKED, left: 1, strikes: 0 });
      else [task.approvedBy, task.submitted.reviewed] = ['reviewer', true];
    }
    if (mode !== 'work' || usd === 0 || (ending === 'budget' && budgetUsd < limits.usd_per_session && !progress))
      return;
    task.sessions++;
    task.fruitless = progress ? 0 : task.fruitless + 1;
    if (!progress || --task.left > 0 || ending !== 'exited') return;
    const objection = random() < 0.01 ? { headline: 'It holds a secret', detail: '' } : null;
    const submitted = { commit: `${time}`, hasCode: true, tier: 1 + below(2), objection };
    task.submitted = { work: submitted, isRed: random() < 0.03, conflicts: random() < 0.01, reviewed: false };
    // It passes where it was first checked, and fails beside any later work.
    task.submitted.clashes = random() < 0.04;
    move(task, 'submit', { returned: null });
  }

  function close(run) {
    const { mode, agent, ending, runner, model } = run;
    const task = all.get(run.task);
    const followers = running.filter(({ leader }) => leader === run).map(({ task }) => all.get(task));
    running = running.filter((other) => other !== run && other.leader !== run);
    seen[ending]++;
    if (mode === 'gate') return ending === 'exited' && passGate(task, run, followers);
    if (mode === 'plan') planned(task, run);
    else if (task.status !== 'cancelled') work(task, run);
    const count = countSession(task, run, limits, now());
    Object.assign(task, count?.changes);
    if (count?.exhausted) escalate(task, count.exhausted);

    // A killed call reports nothing, but its money is gone.
    const usage = { usd: ['exited', 'budget'].includes(ending) ? run.usd : null, outputTokens: run.usd > 0 ? 1 : 0 };
    const counted = ending === 'unprepared' ? 0 : countedUsd(run, usage, runnerFor(run.runner).tellsDollars(false));
    const call = { ...usage, agent, mode, runner, model, task: task.id, outcome: ending, countedUsd: counted };
    const met = { call, reason: ending, resetsAt: outage.told ? now() + outage.until - time : null };
    const paused = pausesAfter({ ...met, projectOf: () => 'site' }, { pauses, spending }, limits, now());
    pauses = paused?.pauses ?? pauses;
    if (paused?.fresh) seen.pauseNotices++;
    spending = [...spending.slice(-400), { ...call, started: run.startedAt, ended: timestamp(now()), at: now() }];
    const goal = all.get(task.partOf) ?? (task.kind && task);
    if (goal) {
      [goal.counted, goal.paid] = [goal.counted + counted, goal.paid + run.usd];
      assert(goal.paid <= (goal.budgetUsd ?? Infinity) + 1e-3, "a goal's budget is passed");
    }
    if (run.usd === 0) return;
    books.push({ at: time + gained, agent, usd: run.usd });
    seen.sessions++;
    if (model === 'sonnet') seen.fallbacks++;
    seen.dearestDay = Math.max(seen.dearestDay, sum(lastDay()));
    assert(seen.dearestDay <= limits.usd_per_day + 1e-3, 'limits.usd_per_day is passed');
    const own = sum(books.filter((row) => row.agent === agent));
    assert(own <= limits.usd_per_agent_day + 1e-3, 'limits.usd_per_agent_day is passed');
  }

  function act(agents) {
    const current = state();
    const chores = upkeep(current);
    for (const { kind, task, reason, parts } of chores) {
      if (kind === 'release') move(task, 'unblock');
      else if (kind === 'approve') approve(task, false);
      else if (kind === 'cancel-parts') for (const part of parts) finish(part, 'cancel');
      else escalate(task, reason);
      seen[`chore ${kind}`]++;
    }
    for (const start of plan(chores.length > 0 ? state() : current, agents)) begin(start);
  }

  /** Each morning the owner adds tasks and mends what was escalated. */
  function morning(day) {
    for (const { id, kind, partOf, added } of open) {
      if (kind === 'goal') assert(time - added < 20 * DAY, 'a goal stays open for ever');
      else assert(time - added < (partOf ? 20 : 10) * DAY, `${id} is starved`);
    }
    const due = Math.min(taskCount, Math.ceil((taskCount * (day + 1 + below(2))) / (days * 0.85)));
    while (all.size < due) add();
    tendGoals();
    if (day < days * 0.65) addGoal();
    for (const task of open.filter(({ blockedReason }) => blockedReason !== null)) {
      const renewed = { blockedReason: null, blockedAt: null, attempts: 0, strikes: 0, notBefore: null };
      move(task, task.commit || task.proposedAt ? 'resubmit' : 'unblock', {
        ...renewed,
        sessions: 0,
        fruitless: 0,
        stuck: false,
      });
    }
  }

  function misfortune() {
    const drawn = below(1200);
    if (drawn > 1190 && running.length > 0 && time >= outage.until) {
      const kind = ['limited', 'limited', 'unavailable', 'unprepared'][seen.outages % 4];
      outage = { kind, until: time + (1 + below(5)) * HOUR, calls: 0, told: kind === 'limited' && random() < 0.5 };
      seen.outages++;
    } else if (drawn === 2) {
      for (const run of running.filter(({ leader }) => !leader)) Object.assign(run, { ending: 'crashed', at: time });
      seen.reboots++;
    } else if (drawn === 3) {
      const jump = (below(13) - 6) * HOUR;
      [skew, gained] = [skew + jump, gained + Math.max(0, jump)];
      seen.clockChanges++;
    }
  }

  const step = settings.heartbeat.every / AGENTS.length;
  for (let beat = 0; beat * step < days * DAY; beat++) {
    for (;;) {
      const ended = running.filter((run) => run.ending !== 'crashed' && run.at <= beat * step);
      const [next] = ended.sort((a, b) => a.at - b.at);
      if (next === undefined) break;
      time = next.at;
      close(next);
      act(AGENTS);
    }
    time = beat * step;
    if (time % DAY === 0) morning(time / DAY);
    misfortune();
    for (const run of running.filter(({ ending, at }) => ending === 'crashed' && at <= time)) close(run);
    const agent = AGENTS[beat % AGENTS.length];
    act(agent === settings.manager ? AGENTS : [agent]);
  }
  const dropped = [...all.values()].filter(({ status, kind }) => status === 'cancelled' && !kind);
  assert(
    goals.every((goal) => !open.includes(goal)),
    'a goal stays open for ever',
  );
  assert(
    dropped.every(({ partOf }) => all.get(partOf)?.status === 'cancelled'),
    'a task is cancelled for no goal',
  );
  assert(all.size >= taskCount);
  assert.equal(seen.completed + dropped.length + goals.length, all.size, 'a task is lost');
  return { ...seen };
}
