import { change } from '../../commands/change.ts';
import { isolated } from '../../rules/isolate.ts';
import { markOldMemory } from '../../rules/memory/notes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { gateState } from '../../rules/state/waiting.ts';
import { followUpTypedCompletions } from '../../rules/tasks/follow-ups.ts';
import { move, UNBLOCKED, UNCHECKED } from '../../rules/tasks/move.ts';
import { planStarts, type Start } from '../../schedule/plan.ts';
import { pullRequestStarts } from '../../schedule/pull-request-starts.ts';
import { projectOf } from '../../schedule/team-state.ts';
import type { OpenSession, Session } from '../../store/local/sessions.ts';
import { otherHost, requireHost } from '../../store/records/host-clone.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { timestamp } from '../../task/time.ts';
import { claimPublish } from './claim-publish.ts';
import { openClaimed } from './open-claimed.ts';

/** The task is claimed and its attempt committed before any process starts. */
async function claim(runtime: Runtime, tx: Transaction, start: Start): Promise<OpenSession> {
  const { mode, agent, task, budgetUsd } = start;
  await requireHost(tx);
  const startedAt = timestamp(runtime.now());
  const project = projectOf(task, tx.team.settings);
  const attempt = task.attempts + (mode === 'work' ? 1 : 0);
  const engine = start.mode === 'gate' ? null : { runner: start.runner, model: start.model };
  const resumed = task.startedAt !== null;
  const details = { mode, agent, task: task.id, project, engine, startedAt, budgetUsd, attempt, resumed };
  const actor = crewtabFor(agent);
  return openClaimed(runtime.root, details, async (id) => {
    // Commits nothing, unless this clone has just become the host.
    if (mode !== 'work') return tx.commit({ actor, what: 'host recorded' });
    await move(tx, actor, 'start', task, {
      ...UNCHECKED,
      ...UNBLOCKED,
      attempts: attempt,
      startedAt: task.startedAt ?? startedAt,
      completedAt: null,
      notBefore: null,
      // Written down, so that a project added later does not change where this work belongs.
      project: task.project ?? project,
    });
    markOldMemory(tx, agent, runtime.now());
    const what = task.status === 'in-progress' ? 'resumed' : 'in-progress';
    return tx.commit({ actor, task: task.id, what, trailers: [['Session', id]] });
  });
}

export async function startSession(runtime: Runtime, tx: Transaction, start: Start): Promise<Session> {
  const open = await claim(runtime, tx, start);
  tx.afterwards({ kind: 'launch', open });
  return open.session;
}

/** Starts all that these agents can start now. */
export async function startReady(runtime: Runtime, tx: Transaction, agents: string[]): Promise<Session[]> {
  const sessions: Session[] = [];
  await followUpTypedCompletions(runtime, tx);
  for (const [name, { publish }] of Object.entries(tx.team.settings.projects)) {
    const open = publish && (await claimPublish(runtime, tx, name));
    if (open) tx.afterwards({ kind: 'launch', open });
  }
  const state = gateState(tx, runtime.now());
  const planned = planStarts(state, agents);
  for (const start of [...planned, ...pullRequestStarts(state, planned, agents)]) {
    await isolated(runtime, tx, `${start.task.id} was not started`, async () => {
      sessions.push(await startSession(runtime, tx, start));
    });
  }
  return sessions;
}

/** Merges approved work now, without starting anything else. */
export function startGate(runtime: Runtime, id: string): Promise<void> {
  return change(
    runtime,
    async (tx) => {
      // In another clone, the host merges it after the next sync.
      if ((await otherHost(tx)) !== null) return;
      const state = gateState(tx, runtime.now());
      // Another submission that has not been started must not take the project's turn.
      const others = state.tasks.map((task) => task.id).filter((other) => other !== id);
      const starts = planStarts({ ...state, waitingAtGate: new Set(others) }, tx.team.settings.agents);
      const gate = starts.find(({ mode, task }) => mode === 'gate' && task.id === id);
      if (gate) await startSession(runtime, tx, gate);
    },
    { post: false },
  );
}
