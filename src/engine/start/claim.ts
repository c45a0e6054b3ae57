import { markOldMemory } from '../../rules/memory/notes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { move, UNBLOCKED, UNCHECKED } from '../../rules/tasks/move.ts';
import type { Start } from '../../schedule/plan.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { queuePath } from '../../store/files/layout.ts';
import { restoreFiles } from '../../store/git/archived-files.ts';
import type { OpenSession } from '../../store/local/sessions.ts';
import { type NewSession, openSession, removeSession } from '../../store/local/sessions.ts';
import { liveTask } from '../../store/read/view.ts';
import { requireHost } from '../../store/records/host-clone.ts';
import { updatePace } from '../../store/records/pace.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { timestamp } from '../../task/time.ts';
import { workIdOf } from '../../task/work-id.ts';
import { followNewId } from './follow-new-id.ts';

function claimPublish(tx: Transaction, project: string, startedAt: string): Promise<OpenSession> {
  const details = {
    mode: 'publish',
    agent: 'crewtab',
    project,
    task: null,
    engine: null,
    budgetUsd: 0,
    startedAt,
  } as const;
  return openClaimed(tx.team.root, details, (id) => {
    updatePace(tx, project, { running: id, wanted: '' });
    return tx.commit({ actor: crewtabFor('crewtab'), what: `${project}: publishing` });
  });
}

/** The claim, and a task's attempt, are committed before any process starts. */
export async function claim(runtime: Runtime, tx: Transaction, start: Start): Promise<OpenSession> {
  await requireHost(tx);
  const startedAt = timestamp(runtime.now());
  if (start.mode === 'publish') return claimPublish(tx, start.project, startedAt);
  const { mode, agent } = start;
  const task = await followNewId(tx, start.task);
  const project = projectOf(task, tx.team.settings);
  const begins = mode === 'work' || mode === 'plan';
  const attempt = task.attempts + (begins ? 1 : 0);
  const onTask = { agent, task: task.id, project, startedAt, attempt, resumed: task.startedAt !== null };
  const details: NewSession =
    start.mode === 'gate'
      ? { ...onTask, mode: 'gate', engine: null, budgetUsd: 0 }
      : {
          ...onTask,
          mode: start.mode,
          engine: { runner: start.runner, model: start.model },
          budgetUsd: start.budgetUsd,
        };
  const actor = crewtabFor(agent);
  return openClaimed(runtime.root, details, async (id) => {
    // Commits nothing, unless this clone has just become the host.
    if (!begins) return tx.commit({ actor, what: 'host recorded' });
    // It was given to a role, and this agent is the one that is free.
    if (task.agent !== agent) await tx.move([task.id], task.path, queuePath(agent));
    await move(tx, actor, 'start', liveTask(tx, task.id), {
      ...UNCHECKED,
      ...UNBLOCKED,
      attempts: attempt,
      startedAt: task.startedAt ?? startedAt,
      completedAt: null,
      notBefore: null,
      // Written down, so that a project added later does not change where this work belongs.
      project: task.project ?? project ?? (mode === 'work' ? 'none' : null),
      ...(mode === 'work' && { workId: task.workId ?? workIdOf(task.id) }),
    });
    // It may have left an archive by hand, or been archived in another clone.
    await restoreFiles(tx.files, task.id);
    markOldMemory(tx, agent, runtime.now());
    const planning = task.plansApproved === 0 ? 'planning' : 'checking the result';
    const what = mode === 'plan' ? planning : task.status === 'in-progress' ? 'resumed' : 'in-progress';
    return tx.commit({ actor, task: task.id, what, trailers: [['Session', id]] });
  });
}

/** Opens a session and commits its claim. If that fails, there is no session. */
async function openClaimed(
  root: string,
  details: NewSession,
  commitClaim: (id: string) => Promise<unknown>,
): Promise<OpenSession> {
  const open = openSession(root, details);
  try {
    await commitClaim(open.session.id);
    return open;
  } catch (error) {
    removeSession(root, open.session.id);
    open.lock.release();
    throw error;
  }
}
