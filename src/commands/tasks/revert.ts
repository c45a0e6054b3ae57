// A revert is a task of its own, which the owner has written and approved. So it meets the same gate as any change.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { mergesOfParts } from '../../rules/goals/merged-parts.ts';
import { sessionsOn } from '../../rules/sessions/on-task.ts';
import { createTask } from '../../rules/tasks/create.ts';
import { move } from '../../rules/tasks/move.ts';
import { feedbackPath } from '../../store/files/layout.ts';
import { readMerges } from '../../store/history/merges.ts';
import { vouchFor } from '../../store/history/provenance.ts';
import { isAlive } from '../../store/local/sessions.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { isGoal } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { openRevertOf, type Task } from '../../task/task.ts';
import { workIdOf } from '../../task/work-id.ts';
import { change } from '../change.ts';
import { type Context, command } from '../command.ts';
import { described, id, optional, text } from '../inputs.ts';
import { requireBranchesHere } from './branches-here.ts';

export interface Reverted extends Task {
  /** The task that undoes it. Until that is completed, nothing is undone. */
  revert: Task;
}

async function submitRevert({ root, actor, now }: Context, tx: Transaction, id: string, reason: string): Promise<Task> {
  const { writeRevert } = await import('./revert-branches.ts');
  const task = await anyTask(tx, id);
  const refuse = (cause: string, help: string): Refusal =>
    new Refusal(`Cannot revert ${id}: ${cause}`, [help], 'conflict');
  const parts = isGoal(task) ? new Set((await mergesOfParts(tx, task)).map((merge) => merge.task)) : new Set();
  if (parts.size > 0)
    throw refuse(
      'it is a goal, whose parts were merged one by one',
      `Revert those, in this order: ${[...parts].join(', ')}`,
    );
  const merges = (await readMerges(root, id)).filter((merge) => !merge.reverted);
  const [latest] = merges;
  if (task.status !== 'completed') throw refuse(`it is ${task.status}`, `See crewtab show ${id}.`);
  if (!latest) throw refuse('nothing of it was merged', `To have it done again: crewtab reopen ${id} --reason TEXT`);
  const earlier = openRevertOf(id, tx.board.tasks);
  if (earlier) throw refuse(`${earlier.id} is doing that`, `See crewtab show ${earlier.id}, or cancel it.`);
  await requireBranchesHere(tx);

  const title = oneLine(`Revert ${id}: ${task.title}`, 500);
  const criteria = [`What ${id} changed is undone, and later work is kept`];
  const fields = { title, description: reason, criteria, priority: 1, project: latest.project, reverts: id };
  const added = await createTask(tx, task.agent, fields, now());
  const named = await tx.update(added.id, { workId: workIdOf(added.id) });
  const commit = await writeRevert(tx.team, named, task, merges);
  // The highest tier, because an approval does not outlive a rise.
  const approved = await move(tx, actor, 'submit', named, { summary: reason, commit, tier: 3, approvedBy: 'owner' });
  vouchFor(tx, approved);
  await tx.commit({ actor, task: approved.id, what: `in-review, to revert ${id}`, body: reason });
  tx.afterwards({ kind: 'start-gate', task: approved.id });
  return approved;
}

export const revert = command({
  name: 'revert',
  summary: 'Undo a merged task, through the checks, and block it with the reason',
  callers: ['owner'],
  input: z.strictObject({
    id,
    reason: described(text, 'What is wrong with it. Its next session reads this'),
    detach: optional(z.boolean(), 'Return without waiting for the checks'),
  }),
  async run(context, { id, reason, detach = false }): Promise<Reverted> {
    const { root } = context;
    const submitted = await change(context, (tx) => submitRevert(context, tx, id, reason));
    while (!detach && sessionsOn(root, submitted.id).some((session) => isAlive(root, session))) await sleep(100);
    const view = await openView(root);
    const revert = await anyTask(view, submitted.id);
    if (revert.status === 'blocked') {
      const help = [
        `The revert is ${revert.id}: see ${feedbackPath(revert.id)}.`,
        `Have ${revert.agent} finish it with crewtab unblock ${revert.id}, or crewtab take or cancel it.`,
      ];
      throw new Refusal(
        revert.blockedReason ?? `${id} is not reverted yet. It waits for ${revert.waiting}`,
        help,
        'conflict',
      );
    }
    return { ...(await anyTask(view, id)), revert };
  },
});
