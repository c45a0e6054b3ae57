import * as z from 'zod/mini';
import { approvePlan } from '../../rules/goals/approve-plan.ts';
import { refuseIfUnread } from '../../rules/messages/steering.ts';
import { sessionsOn, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { stopWaiting } from '../../rules/state/waiting.ts';
import { complete } from '../../rules/tasks/complete.ts';
import { move, reviewerFor, standings } from '../../rules/tasks/move.ts';
import { recordFeedback, verdictOn } from '../../rules/tasks/send-back.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { planPath } from '../../store/files/layout.ts';
import { authorsOf, vouchFor } from '../../store/history/provenance.ts';
import { writeSessionNote } from '../../store/local/sessions.ts';
import { unmergedCommit } from '../../store/read/projects.ts';
import { liveTask } from '../../store/read/view.ts';
import { nameOf } from '../../task/actor.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import { NO_COMMIT, unansweredItems } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { statusAfter } from '../../task/transitions.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { id, optional, several, text } from '../inputs.ts';
import { requireAsSeen, seenCommit, seenText } from './as-seen.ts';

export const approve = command({
  name: 'approve',
  summary: "Approve submitted work, which is then merged, or a goal's plan, whose steps become tasks",
  callers: ['owner', 'review'],
  input: z.strictObject({
    id,
    checklist: several(text, 'For tier 3, one for each item: "ITEM: NOTE". "N/A" needs its reason'),
    note: optional(text, 'What you checked'),
    commit: seenCommit,
    textHash: seenText,
  }),
  run: (context, { id, checklist = [], note, ...seen }): Promise<Task> =>
    change(context, async (tx) => {
      const { actor, root } = context;
      const now = context.now();
      const task = liveTask(tx, id);
      if (isGoal(task)) {
        requireAsSeen(task, seen, tx.files.read(planPath(id)));
        // As a comment, so that each part's agent reads it.
        if (note) await tx.comment(id, { at: timestamp(now), by: nameOf(actor), text: note });
        const goal = await approvePlan(tx, task, { actor, now, note });
        stopSessionsOn(root, id, `The owner approved the plan of ${id}`);
        return goal;
      }
      statusAfter('approve', task, standings(tx, actor, task));
      requireAsSeen(task, seen);
      refuseIfUnread(tx, actor, 'approve');
      if (actor.kind === 'agent' && (await authorsOf(root, id)).includes(actor.name)) {
        throw new Refusal(`You worked on ${id}, so you may not approve it`, ['Exit with no verdict.'], 'forbidden');
      }
      const unmerged = await unmergedCommit(tx.team, task);
      if (task.commit === null && (unmerged !== null || sessionsOn(root, id).length > 0)) {
        const help = [`Wait for them, or pass over both checks and review: crewtab done ${id} --override`];
        throw new Refusal(`${id} has not passed its checks yet`, help, 'conflict');
      }
      const { review } = tx.team.settings;
      const silent = task.tier === 3 && review !== 'none' ? unansweredItems(review.checklist, checklist) : [];
      if (silent.length > 0) {
        if (actor.kind === 'agent' && actor.session)
          writeSessionNote(root, actor.session.id, 'incomplete-approval', silent);
        const example = `Example: --checklist "${silent[0]}: N/A, because it changes only a message"`;
        throw new Refusal(`${id} is tier 3, and the approval is silent on: ${silent.join(', ')}`, [example]);
      }

      const by = nameOf(actor);
      const reviewer = reviewerFor(tx, task);
      const overridden = reviewer !== null && by !== reviewer;
      const body = [...(note ? [note] : []), ...checklist].join('\n');
      const approved = await move(tx, actor, 'approve', task, { approvedBy: by, strikes: 0, notBefore: null });
      vouchFor(tx, approved);
      stopWaiting(root, id);
      recordFeedback(tx, id, {
        headline: `Approved by ${by}${overridden ? `, in place of ${reviewer}` : ''}`,
        detail: body,
        verdict: { ...verdictOn(task, 'approved', actor), ...(overridden && { inPlaceOf: reviewer }) },
        now,
      });
      // Only the gate can tell that a checked commit is merged: the project may be out of reach just now.
      const inProject = projectOf(task, tx.team.settings) !== null && task.commit !== null && task.commit !== NO_COMMIT;
      if (actor.kind === 'owner' && !inProject) await complete(tx, approved, { actor, now, body, overridden });
      else await tx.commit({ actor, task: id, what: overridden ? 'approved by override' : 'approved', body });
      if (actor.kind === 'owner') {
        stopSessionsOn(root, id, `The owner approved ${id}`);
        tx.afterwards({ kind: 'start-gate', task: id });
      }
      return liveTask(tx, id);
    }),
});
