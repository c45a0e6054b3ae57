// The merge queue: which submissions are checked now, which approved work goes together, and how a failing batch is split.
import { awaitsReview, type ReviewPolicy, reviewerOf } from '../task/review-policy.ts';
import type { Task } from '../task/task.ts';
import type { Settings } from '../team/settings.ts';
import { OVERRIDE } from './gate.ts';
import { nextMergeAt, paceIn } from './pacing.ts';
import { activePauses, pauseOn } from './pauses.ts';
import { projectOf, reviewPolicy, type TeamState } from './team-state.ts';

/** A batch is signed under the team's lock, and the larger it is, the likelier it is to fail. */
const LARGEST_BATCH: number = 16;

/** It has passed its own checks and needs no further review, so only its merge is left. */
export function isCleared(task: Task, policy: ReviewPolicy | null): boolean {
  return (
    task.status === 'in-review' && (task.approvedBy !== null || task.commit !== null) && !awaitsReview(task, policy)
  );
}

/** An order that does not change while a batch is split, so that each step meets the trees of the last. */
export function inLine(tasks: Task[]): Task[] {
  const age = ({ startedAt }: Task): number => Date.parse(startedAt ?? '') || 0;
  return tasks.toSorted(
    (a, b) => a.priority - b.priority || age(a) - age(b) || a.id.length - b.id.length || (a.id < b.id ? -1 : 1),
  );
}

/** How many runs of the project's checks there may be at once. GitHub cannot be told which commit to merge onto. */
export function checksAtOnce({ projects, limits }: Settings, name: string | null): number {
  const project = projects[name ?? ''];
  const takesTurns = !project || project.github || (project.ports.length > 0 && !project.parallel_checks);
  return takesTurns ? 1 : (limits.checks_at_once ?? limits.sessions);
}

function mayGo(task: Task, { paces, pauses, settings, waitingAtGate, now }: TeamState): boolean {
  const project = projectOf(task, settings) ?? '';
  const isEarly = task.notBefore !== null && nextMergeAt(paceIn(paces, project), settings.projects[project]) > now;
  return !isEarly && !waitingAtGate.has(task.id) && !pauseOn(task.agent, activePauses(pauses, now));
}

/** Of these submissions, those to take through the gate now. Cleared work has one pass to a project, which takes the rest along. */
export function nextAtGate(submitted: Task[], state: TeamState): Task[] {
  if (submitted.length === 0) return [];
  const { settings } = state;
  const policy = reviewPolicy(settings, state.roles);
  const lane = (task: Task): string => projectOf(task, settings) ?? `agent ${task.agent}`;
  // An owner who is to review a pull request may answer on GitHub, so each heartbeat looks there.
  const mayBeAnswered = (task: Task): boolean =>
    task.pullRequest !== null && policy !== null && awaitsReview(task, policy) && reviewerOf(task, policy) === 'owner';
  const held = new Set(state.running.filter((run) => run.mode === 'gate').map((run) => run.task));
  const atGate = state.tasks.filter((task) => held.has(task.id));
  const waiting = inLine(submitted.filter((task) => mayGo(task, state)));
  const isMerging = (task: Task): boolean => task.status === 'completed' || isCleared(task, policy);

  return [...new Set(waiting.map(lane))].flatMap((name) => {
    const [running, own] = [atGate, waiting].map((tasks) => tasks.filter((task) => lane(task) === name));
    if (!running || !own?.[0]) return [];
    const hasBatch = running.some(isMerging);
    const cleared = own.filter((task) => isCleared(task, policy));
    const leader = hasBatch ? [] : cleared.slice(0, 1);
    const unchecked = own.filter((task) => !isCleared(task, policy) && !awaitsReview(task, policy));
    const limit = checksAtOnce(settings, projectOf(own[0], settings));
    const room = limit - Number(hasBatch) - running.filter((task) => !isMerging(task)).length;
    // With a single turn, a batch costs as much as one submission does, so it is left to grow while more wait behind it.
    const grows = limit === 1 && cleared.length < unchecked.length && isBatched(settings, name);
    const order = grows ? unchecked : [...leader, ...unchecked];
    return [...order, ...own.filter(mayBeAnswered)].slice(0, Math.max(0, room));
  });
}

/** A pace counts merges, and GitHub merges one pull request at a time. */
function isBatched({ projects }: Settings, name: string): boolean {
  const project = projects[name];
  return project !== undefined && !project.github && !project.merge_every;
}

/** The cleared work that is checked on top of the leader's. It all runs in one sandbox, so the authors' must be alike. */
export function followersOf(leader: Task, submitted: Task[], state: TeamState): Task[] {
  const { settings, roles } = state;
  const project = projectOf(leader, settings);
  if (project === null || !isBatched(settings, project) || leader.approvedBy === OVERRIDE) return [];
  const policy = reviewPolicy(settings, roles);
  const sandboxOf = ({ agent }: Task): string => roles.get(agent)?.sandbox ?? settings.sandbox;
  const follows = (task: Task): boolean =>
    task.id !== leader.id &&
    projectOf(task, settings) === project &&
    isCleared(task, policy) &&
    task.approvedBy !== OVERRIDE &&
    sandboxOf(task) === sandboxOf(leader) &&
    mayGo(task, state);
  return inLine(submitted.filter(follows)).slice(0, LARGEST_BATCH - 1);
}

export type TreeVerdict = 'passed' | 'failed' | 'unknown';

/** `alone`: the leader takes its own turn, in which a failure is run again and blamed. */
export type BatchStep = { kind: 'land' | 'check'; count: number } | { kind: 'alone' };

/** `verdicts[n]` is on the tree with the first n + 1 changes. What is left behind is the next leader's batch. */
export function nextBatchStep(verdicts: TreeVerdict[]): BatchStep {
  const passed = verdicts.lastIndexOf('passed') + 1;
  const failed = verdicts.indexOf('failed') + 1;
  const count = passed || (failed === 0 ? verdicts.length : Math.floor(failed / 2));
  return count <= 1 ? { kind: 'alone' } : { kind: passed ? 'land' : 'check', count };
}
