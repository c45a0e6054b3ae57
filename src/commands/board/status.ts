import * as z from 'zod/mini';
import { readHolds } from '../../rules/holds/holds.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { Need } from '../../schedule/needs.ts';
import { activePauses, type Pause, pauseOn } from '../../schedule/pauses.ts';
import { isDue, readyTasks } from '../../schedule/ready-tasks.ts';
import { lastDay, type Spending, total } from '../../schedule/spending.ts';
import { openWindows } from '../../schedule/subscription.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { Draft } from '../../store/files/draft.ts';
import { lastHeartbeat } from '../../store/local/heartbeats.ts';
import { isAlive, listSessions, type Session } from '../../store/local/sessions.ts';
import { readWindows } from '../../store/local/usage-windows.ts';
import { type Notice, recentNotices } from '../../store/outbox/notices.ts';
import type { View } from '../../store/read/view.ts';
import { surveyWorkers } from '../../store/read/workers.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { ownerNeeds } from '../../store/records/owner-needs.ts';
import { readSpending } from '../../store/records/records.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { DAY, MINUTE, timestamp } from '../../task/time.ts';
import { windowName } from '../../team/usage-window.ts';
import { labelsInUse, type Presence } from '../../team/workers.ts';
import { command } from '../command.ts';
import { type MergeQueue, mergeQueues } from './merge-queue.ts';
import { type AgentStatus, heartbeatNeeds, holdNeeds, slackNeeds } from './status-needs.ts';

export type { Need } from '../../schedule/needs.ts';

export interface TeamStatus {
  needsYou: Need[];
  agents: AgentStatus[];
  /** One for each project. */
  mergeQueues: MergeQueue[];
  /** The last 24 hours. `usd` leaves out the calls whose cost is unknown. */
  spending: { usd: number; countedUsd: number; limitUsd: number; calls: number; unknownCalls: number };
  /** A subscription's, as the last call on this machine saw them. */
  usageWindows: { runner: string; window: string; percent: number; limitPercent: number; resetsAt: string }[];
  pauses: Pause[];
  notices: Notice[];
  /** Empty unless a role or a project has `runs_on`. */
  workers: Presence[];
  /** The machine that runs the sessions, where that is another clone. */
  otherHost: string | null;
  /** The team's, if it has set one. */
  timezone: string | null;
  /** The settings or the records cannot be read. Nothing starts, so the limit is 0, and only busy agents are listed. */
  unreadable: boolean;
}

type Picture = Omit<TeamStatus, 'notices' | 'workers'>;

function spentOf(spending: Spending[], now: number, limitUsd: number): TeamStatus['spending'] {
  const day = lastDay(spending, now);
  return {
    usd: total(day.map(({ usd }) => usd ?? 0)),
    countedUsd: total(day.map(({ countedUsd }) => countedUsd)),
    limitUsd,
    calls: day.length,
    unknownCalls: day.filter(({ usd }) => usd === null).length,
  };
}

function usageWindows(root: string, { settings, now }: TeamState): TeamStatus['usageWindows'] {
  return openWindows(readWindows(root), settings, now).map((seen) => ({
    runner: seen.runner,
    window: windowName(seen),
    percent: seen.percent,
    limitPercent: settings.limits.subscription,
    resetsAt: timestamp(seen.resetsAt),
  }));
}

function runningAgent(root: string, name: string, sessions: Session[]): AgentStatus {
  const own = sessions.filter(
    (session) => session.agent === name && session.mode !== 'triage' && isAlive(root, session),
  );
  const withModel = own.filter(({ mode }) => mode !== 'gate');
  const shown = withModel.length > 0 ? withModel : own;
  const beat = lastHeartbeat(root, name);
  const atRest = { next: null, waiting: null, title: null, counts: {}, paused: false, overdue: false };
  return { name, session: shown[0] ?? null, sessions: shown, lastHeartbeat: beat, ...atRest };
}

function firstToComeDue(tasks: Task[], agent: string, now: number): AgentStatus['waiting'] {
  const [first] = tasks
    .filter((task) => task.agent === agent && !isDue(task, now) && task.claimedBy === null)
    .filter(({ status }) => status === 'queued' || status === 'in-progress')
    .map(({ id, notBefore }) => ({ task: id, until: notBefore ?? '' }))
    .sort((a, b) => Date.parse(a.until) - Date.parse(b.until));
  return first ?? null;
}

async function wholePicture(view: View, state: TeamState, held: Need[]): Promise<Picture> {
  const { root } = view.team;
  const elsewhere = await otherHost(view);
  const { settings } = state;
  const sessions = listSessions(root);
  const ready = readyTasks(state);
  const pauses = activePauses(state.pauses, state.now);
  const agents = settings.agents.map((name): AgentStatus => {
    const agent = runningAgent(root, name, sessions);
    for (const { agent: own, status } of state.tasks)
      if (own === name) agent.counts[status] = (agent.counts[status] ?? 0) + 1;
    const next = ready.get(name)?.[0]?.task.id ?? null;
    const waiting = next === null ? firstToComeDue(state.tasks, name, state.now) : null;
    const silence = state.now - Date.parse(agent.lastHeartbeat ?? '');
    return {
      ...agent,
      next,
      waiting,
      title: view.board.byId.get(agent.session?.task ?? next ?? waiting?.task ?? '')?.title ?? null,
      paused: pauseOn(name, pauses) !== undefined,
      overdue: elsewhere === null && silence > settings.heartbeat.every + 5 * MINUTE,
    };
  });
  const waiting = ownerNeeds(view);
  const needsYou = [...(elsewhere === null ? heartbeatNeeds(agents, state) : []), ...held, ...waiting];
  const spending = spentOf(state.spending, state.now, settings.limits.usd_per_day);
  return {
    needsYou,
    agents,
    mergeQueues: mergeQueues(state),
    spending,
    usageWindows: usageWindows(root, state),
    pauses,
    otherHost: elsewhere,
    timezone: settings.timezone ?? null,
    unreadable: false,
  };
}

function readableSpending(root: string, now: number): Spending[] {
  try {
    return readSpending(new Draft(root), now - DAY);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Sessions that had started go on, and go on spending, so they are still shown. */
function brokenPicture({ root, now }: Runtime, needsYou: Need[]): Picture {
  const spending = spentOf(readableSpending(root, now()), now(), 0);
  const sessions = listSessions(root);
  const agents = [...new Set(sessions.map(({ agent }) => agent))].map((name) => runningAgent(root, name, sessions));
  return {
    needsYou,
    agents,
    mergeQueues: [],
    spending,
    usageWindows: [],
    pauses: [],
    otherHost: null,
    timezone: null,
    unreadable: true,
  };
}

export const status = command({
  name: 'status',
  summary: 'Show what needs you, who is doing what, and what it has cost',
  callers: 'anyone',
  input: z.strictObject({}),
  async run(context): Promise<TeamStatus> {
    const { root, now } = context;
    const [known, notices] = await Promise.all([readHolds(root, now()), recentNotices(root, now(), 10)]);
    const view = known.team?.view;
    const survey =
      view && labelsInUse(view.team).length > 0 && (await otherHost(view)) === null
        ? await surveyWorkers(view.team)
        : null;
    const { holds, team } = survey ? await readHolds(root, now()) : known;
    const workers = survey?.workers ?? [];
    const held = [...holdNeeds(holds), ...slackNeeds(root)];
    if (team !== null) return { ...(await wholePicture(team.view, team.state, held)), notices, workers };
    context.warn(holds[0]?.text ?? '');
    return { ...brokenPicture(context, held), notices, workers };
  },
});
