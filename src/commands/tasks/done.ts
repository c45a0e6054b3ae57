import * as z from 'zod/mini';
import { requireGoalMayEnd } from '../../rules/goals/conclude.ts';
import { logSession } from '../../rules/memory/notes.ts';
import { noteOwnEdit, refuseIfUnread } from '../../rules/messages/steering.ts';
import { keepOutOfSession, sessionsOn, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { stopWaiting } from '../../rules/state/waiting.ts';
import { attach } from '../../rules/tasks/attach.ts';
import { complete } from '../../rules/tasks/complete.ts';
import { FRESH_SUBMISSION, move, standings, UNBLOCKED } from '../../rules/tasks/move.ts';
import { OVERRIDE } from '../../schedule/gate.ts';
import { vouchFor } from '../../store/history/provenance.ts';
import { writeNote } from '../../store/local/notes.ts';
import { toldNote } from '../../store/local/task-notes.ts';
import { unmergedCommit } from '../../store/read/projects.ts';
import { liveTask, openView } from '../../store/read/view.ts';
import { withoutBullets } from '../../task/criteria.ts';
import { isGoal } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { statusAfter } from '../../task/transitions.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { attached, id, optional, several, text } from '../inputs.ts';
import { requireVerify, VERIFY_HELP, verifyCommand } from './verify-input.ts';

export const done = command({
  name: 'done',
  summary: 'Submit a task. crewtab then runs the checks, the review and the merge. A goal is completed',
  callers: ['owner', 'work', 'plan', 'outside'],
  input: z.strictObject({
    id,
    summary: optional(text, 'What was done, and how it was tested'),
    unverified: several(text, 'Something that you could not check, and why'),
    noticed: several(text, 'A fault or a risk that you saw and left alone'),
    verify: several(verifyCommand, `${VERIFY_HELP}, to add to the task's own`),
    attach: attached('A screenshot or a recording of the result, for the reviewer and the owner'),
    override: optional(z.boolean(), 'Owner only: pass over the checks and the review'),
  }),
  async run(context, { id, summary, unverified = [], noticed = [], override = false, ...input }): Promise<Task> {
    if (context.actor.kind === 'agent' && context.actor.session?.task === id && context.actor.session.mode === 'work') {
      // Before the lock, since it reads all of the checkout.
      const view = await openView(context.root);
      const warning = await (await import('./left-behind.ts')).requireWholeWork(view.team, liveTask(view, id));
      if (warning !== null) context.warn(warning);
    } else if (!override) {
      const view = await openView(context.root);
      await (await import('./left-behind.ts')).askAboutDropped(view.team, liveTask(view, id));
    }
    const taken = context.actor.kind === 'owner' ? await (await import('./taken.ts')).saveTaken(context, id) : null;
    const result = await change(context, async (tx) => {
      const { actor } = context;
      const task = liveTask(tx, id);
      const body = summary ?? null;
      const isOwner = actor.kind === 'owner';
      if (override && !isOwner)
        throw new Refusal('Only the owner can override the checks and the review', [], 'forbidden');
      if (isFinished(task) || !isOwner) statusAfter('submit', task, standings(tx, actor, task));
      keepOutOfSession(tx, actor, task);
      refuseIfUnread(tx, actor, 'done');

      const verify = requireVerify(tx, actor, task, input.verify);
      const attachments = await attach(tx, actor, 'submitted', task.attachments, input.attach);
      const lines = (texts: string[]): string[] => [
        ...new Set(withoutBullets(texts).map((text) => oneLine(text, 2000))),
      ];
      const remarks = { unverified: lines(unverified), noticed: lines([...task.noticed, ...noticed]), attachments };
      if (isGoal(task)) {
        requireGoalMayEnd(tx, actor, task);
        const summed = await tx.update(id, { summary: body, ...remarks });
        const reached = await complete(tx, summed, { actor, now: context.now(), body });
        if (isOwner) stopSessionsOn(context.root, id, `The owner completed ${id}`);
        return reached;
      }
      tx.include(taken?.output ?? []);
      const unreviewed = override || (tx.team.settings.review === 'none' && verify.length === 0);
      const atWork = sessionsOn(context.root, id).some(({ mode }) => mode === 'work');
      if (isOwner && unreviewed && !atWork && (await unmergedCommit(tx.team, task)) === null) {
        if (!override) await (await import('./left-behind.ts')).requireWholeWork(tx.team, task);
        const summed = await tx.update(id, {
          summary: summary ?? task.summary,
          verify,
          ...remarks,
          ...(unverified.length === 0 && { unverified: task.unverified }),
        });
        const completed = await complete(tx, summed, { actor, now: context.now(), body, overridden: override });
        stopSessionsOn(context.root, id, `The owner completed ${id}`);
        return completed;
      }
      const changes = {
        ...FRESH_SUBMISSION,
        ...UNBLOCKED,
        ...remarks,
        verify,
        summary: body,
        approvedBy: override ? OVERRIDE : null,
      };
      const submitted = await move(tx, actor, override ? 'override' : 'submit', task, changes);
      logSession(tx, submitted, 'submitted', context.now(), task);
      stopWaiting(context.root, id);
      if (override) vouchFor(tx, submitted);
      await tx.commit({ actor, task: id, what: override ? 'in-review by override' : 'in-review', body });
      noteOwnEdit(tx, actor, task, submitted);
      if (isOwner) stopSessionsOn(context.root, id, `The owner submitted ${id}`);
      return submitted;
    });
    writeNote(context.root, toldNote(id), null);
    await taken?.putAway();
    return result;
  },
});
