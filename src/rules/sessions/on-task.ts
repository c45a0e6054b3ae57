// A session's claim on its task, and what ends it.

import { listSessions, type Session, writeSessionNote } from '../../store/local/sessions.ts';
import type { Board } from '../../store/read/board.ts';
import type { View } from '../../store/read/view.ts';
import type { Actor } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';

export function sessionsOn(root: string, id: string): Session[] {
  return listSessions(root).filter((session) => session.task === id);
}

/** From here on the session can write nothing, and its supervisor ends it. */
export function stopSessionsOn(root: string, id: string, reason: string): void {
  for (const session of sessionsOn(root, id)) writeSessionNote(root, session.id, 'stop', reason);
}

/** No agent, the manager included, steps into another's running session or claim. */
export function keepOutOfSession({ team }: View, actor: Actor, task: Task): void {
  if (actor.kind !== 'agent') return;
  if (task.claimedBy !== null && task.claimedBy !== actor.name && task.status === 'in-progress') {
    throw new Refusal(`${task.claimedBy} has claimed ${task.id}`, ['Leave it to them.'], 'conflict');
  }
  const other = sessionsOn(team.root, task.id).find(({ id }) => id !== actor.session?.id);
  if (other)
    throw new Refusal(`${other.agent} is at work on ${task.id}`, ['Wait until that session ends.'], 'conflict');
}

/** Why the queues say that this session should end. Null if it should not, or if they cannot be read. */
export function whySessionEnds({ task: id, mode, agent }: Session, board: Board): string | null {
  if (id === null || board.unusable.has(id) || board.faulty.has(id)) return null;
  const task = board.byId.get(id);
  if (task === undefined) return board.unreadable.size > 0 ? null : `${id} was removed from its queue`;
  if (task.status === 'cancelled') return `${id} was cancelled`;
  if (mode !== 'review' && task.agent !== agent) return `${id} was assigned to ${task.agent}`;
  if (task.status === 'blocked' && task.blockedAt === null) return `${id} was blocked by hand`;
  if (mode === 'work' || mode === 'plan') return task.claimedBy === null ? null : `${task.claimedBy} claimed ${id}`;
  const closed = mode === 'gate' ? task.status !== 'in-review' : task.status === 'completed';
  return closed ? `${id} is ${task.status}` : null;
}
