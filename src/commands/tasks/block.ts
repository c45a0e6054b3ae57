import * as z from 'zod/mini';
import { isOwnersBlock, keepOffOwnersBlock, recordBlock } from '../../rules/messages/blockers.ts';
import { keepOutOfSession, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { escalate, move } from '../../rules/tasks/move.ts';
import { requireDependencies } from '../../rules/tasks/references.ts';
import { liveTask } from '../../store/read/view.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { command } from '../command.ts';
import { anyId, id, optional, several, text } from '../inputs.ts';
import { changeEndingClaim } from './end-claim.ts';

export const block = command({
  name: 'block',
  summary: 'Block a task: on other tasks, which frees it when they complete, or for a reason, which escalates it',
  callers: ['owner', 'work', 'plan', 'triage', 'outside'],
  input: z.strictObject({
    id,
    reason: optional(text, 'What stands in the way. The task then waits for unblock'),
    need: optional(text, 'With a reason: the help that would clear it'),
    on: several(anyId, 'A task to wait for'),
  }),
  run: (context, { id, reason, need, on = [] }): Promise<Task> =>
    // With a reason it stays the owner's, until `unblock` or `release`.
    changeEndingClaim(context, reason === undefined ? id : null, async (tx) => {
      const { actor } = context;
      const now = context.now();
      if (reason === undefined && on.length === 0) {
        throw new Refusal(
          'Give a reason, or a task to wait for',
          [`Example: crewtab block ${id} --reason "Needs the API key"`],
          'usage',
        );
      }
      let task = liveTask(tx, id);
      keepOutOfSession(tx, actor, task);
      keepOffOwnersBlock(tx, actor, task);
      requireDependencies(tx, id, on);
      if (reason === undefined && unmetDependencies({ dependsOn: on }, tx.board.statusOf).length === 0) {
        throw new Refusal(`${on.join(', ')}: completed already, so there is nothing to wait for`, [], 'conflict');
      }
      const told = reason === task.blockedReason && task.blockedAt !== null;
      const dependsOn = [...new Set([...task.dependsOn, ...on])];
      task = await move(tx, actor, 'block', task, {
        dependsOn,
        claimedBy: null,
        ...(reason !== undefined && { loop: [] }),
        ...(told && need !== undefined && { blockedNeed: need }),
        blockedAt: task.blockedAt ?? timestamp(now),
      });
      if (reason !== undefined && !told) {
        const asksManager = actor.kind === 'agent' && actor.name !== tx.team.settings.manager;
        const text = oneLine(`${reason}${need ? ` Needs: ${need}` : ''}`, 2000);
        task = await escalate(tx, actor, task, {
          reason,
          need,
          help: `${need ?? 'clear the blocker'}, then crewtab unblock ${id}`,
          now,
          refer: asksManager ? { holder: 'both', text } : null,
        });
      }
      // A reason that is on no record is the owner's already.
      if (actor.kind === 'owner' && !isOwnersBlock(tx, task)) recordBlock(tx, task, 'owner', now);
      await tx.commit({
        actor,
        task: id,
        what: on.length > 0 ? `blocked on ${on.join(', ')}` : 'blocked',
        body: reason ?? null,
      });
      if (actor.kind === 'owner') stopSessionsOn(context.root, id, `The owner blocked ${id}`);
      return task;
    }),
});
