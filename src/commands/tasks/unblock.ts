import * as z from 'zod/mini';
import { keepOffOwnersBlock, recordFreed } from '../../rules/messages/blockers.ts';
import { passOverComment } from '../../rules/messages/heard.ts';
import { keepOutOfSession } from '../../rules/sessions/on-task.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { release, standings } from '../../rules/tasks/move.ts';
import { budgetStop } from '../../schedule/goals.ts';
import { liveTask } from '../../store/read/view.ts';
import { loopThrough, unmetDependencies } from '../../task/dependencies.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { statusAfter } from '../../task/transitions.ts';
import { command } from '../command.ts';
import { anyId, id, optional, several, text } from '../inputs.ts';
import { signature } from '../signature.ts';
import { changeEndingClaim } from './end-claim.ts';

export const unblock = command({
  name: 'unblock',
  summary: 'Free a blocked task',
  callers: ['owner', 'work', 'triage'],
  input: z.strictObject({
    id,
    without: several(anyId, 'A dependency to drop'),
    reason: optional(text, 'What has changed. The next session reads it'),
  }),
  run: (context, { id, without = [], reason }): Promise<Task> =>
    changeEndingClaim(context, id, async (tx) => {
      const { actor } = context;
      const before = liveTask(tx, id);
      // A task that was typed as queued waits on its dependencies too.
      const waits = before.status === 'queued' && without.length > 0;
      statusAfter('unblock', waits ? { ...before, status: 'blocked' } : before, standings(tx, actor, before));
      keepOffOwnersBlock(tx, actor, before);
      keepOutOfSession(tx, actor, before);
      const stop = isGoal(before) ? budgetStop(before, teamState(tx, context.now())) : null;
      if (stop !== null)
        throw new Refusal(`${id} would be blocked again. ${stop.reason}`, [`First: ${stop.help}`], 'conflict');
      const stray = without.find((other) => !before.dependsOn.includes(other));
      if (stray !== undefined) throw new Refusal(`${id} does not depend on ${stray}`, [`See crewtab show ${id}.`]);
      const dependsOn = before.dependsOn.filter(
        (other) => !without.includes(other) && tx.board.statusOf(other) !== 'cancelled',
      );
      const unmet = unmetDependencies({ dependsOn }, tx.board.statusOf);
      if (unmet.length > 0 && before.blockedReason === null && dependsOn.length === before.dependsOn.length) {
        const help = [`It is freed when that completes. To go ahead now: crewtab unblock ${id} --without ${unmet[0]}`];
        throw new Refusal(`${id} waits on ${unmet.join(', ')}`, help, 'conflict');
      }
      const loop = loopThrough(id, dependsOn, tx.board.tasks);
      if (loop !== null && without.length === 0) {
        const help = [`Let it go first: crewtab unblock ${id} --without ${loop[1]}`];
        throw new Refusal(`${id} is in a dependency loop: ${loop.join(' → ')}`, help, 'conflict');
      }
      // The caps on a task's sessions and rounds are the owner's to renew, never an agent's.
      const renewed = actor.kind === 'owner' && before.blockedReason !== null ? { attempts: 0, rejections: 0 } : {};
      // With no strike, Not Before is not the wait for a retry: it is the owner's date, or the turn of a series.
      const retried = actor.kind === 'owner' && before.strikes > 0 ? { strikes: 0, notBefore: null } : {};
      const changes = { ...renewed, ...retried, dependsOn };
      if (unmet.length > 0 || waits)
        await tx.update(id, { ...changes, blockedReason: null, blockedNeed: null, loop: [] });
      else await release(tx, actor, before, changes);
      recordFreed(tx, actor, id, context.now());
      if (reason !== undefined)
        await tx.comment(id, { at: timestamp(context.now()), by: await signature(context), text: reason });
      const task = liveTask(tx, id);
      if (reason !== undefined && task.status === 'in-review') await passOverComment(tx, before, task);
      await tx.commit({
        actor,
        task: id,
        what: unmet.length > 0 ? `blocked on ${unmet.join(', ')}` : task.status,
        body: reason ?? null,
      });
      return task;
    }),
});
