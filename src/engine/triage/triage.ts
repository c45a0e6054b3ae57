import { recall } from '../../rules/memory/recall.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { hasUntriaged, marksOf, rememberTriaged } from '../../rules/state/triage-order.ts';
import { triageRecord, unreadFor } from '../../rules/state/unread.ts';
import { admit, triageBudget } from '../../schedule/admit.ts';
import { triageEngine } from '../../schedule/pauses.ts';
import { type ReadyTask, readyTasks, stage } from '../../schedule/ready-tasks.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { hashOf } from '../../store/files/cache.ts';
import { RULES } from '../../store/files/layout.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { type OpenSession, openSession } from '../../store/local/sessions.ts';
import type { Team } from '../../store/read/team.ts';
import { openMemory } from '../../store/records/memory-file.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { timestamp } from '../../task/time.ts';
import type { TriageBrief } from '../prompts/triage.ts';
import { roleOf } from '../session/job-parts.ts';
import { noteAsked } from './asked.ts';
import { triageBrief } from './brief.ts';

const MOST_SHOWN: number = 12;

export interface Triage extends OpenSession<SessionOf<'triage'>> {
  team: Team;
  brief: TriageBrief;
}

interface Choice {
  shown: ReadyTask[];
  key: string;
  /** Of all the agent's queued tasks. */
  marks: string[];
}

/** A choice that triage has not made yet, if a session could start on the strength of it. */
function newChoice(tx: Transaction, state: TeamState, agent: string): Choice | null {
  const shown = (readyTasks(state).get(agent) ?? []).slice(0, MOST_SHOWN);
  // Begun work goes first whatever triage says.
  if (shown.length < 2 || shown.some(({ task }) => stage(task) < 2) || 'refused' in admit(agent, state)) return null;
  const marks = marksOf(agent, state.tasks);
  const own = shown.flatMap(({ task }) => marks.get(task.id) ?? []).sort();
  const key = hashOf(own.join()).slice(0, 8);
  const isNew = key !== triageRecord(tx, agent).choice && hasUntriaged(tx.team.root, agent, own);
  return isNew ? { shown, key, marks: [...marks.values()] } : null;
}

/** Opens a call if there is a new choice to make, or a message or a poll to read. */
export function openTriage(tx: Transaction, agent: string, now: number): Triage | null {
  const { team } = tx;
  const state = teamState(tx, now);
  // The last call could not be recorded, as when commits fail. Nor could this one, so each heartbeat would pay again.
  if (state.running.some((run) => run.mode === 'triage' && run.agent === agent)) return null;
  const budgetUsd = triageBudget(agent, state);
  if (budgetUsd === null) return null;
  const choice = newChoice(tx, state, agent);
  const waiting = unreadFor(tx, agent);
  const unread = waiting?.isStuck ? null : waiting;
  if (choice === null && unread === null) return null;

  // Before the call, so that one which keeps failing is not made again at each heartbeat.
  if (choice) rememberTriaged(team.root, agent, choice.marks);
  noteAsked(team.root, agent, { choice: choice?.key ?? null, unread: unread?.key ?? null });
  const role = roleOf(team, agent);
  const record = triageRecord(tx, agent);
  const lastFailure = record.unread === unread?.key ? record.why : null;
  const brief = { ...triageBrief(state, role, choice?.shown ?? [], unread), lastFailure };
  // Only the manager's decisions are worth what these cost at each call.
  if (brief.team !== null) {
    brief.rules = tx.files.read(RULES);
    brief.memory = recall(openMemory(tx, agent, now), { reconciles: false });
  }
  const open = openSession(team.root, {
    mode: 'triage',
    agent,
    task: null,
    project: null,
    engine: triageEngine(role, team.settings),
    startedAt: timestamp(now),
    budgetUsd,
  });
  return { ...open, team, brief };
}
