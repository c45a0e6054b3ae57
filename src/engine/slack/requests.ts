// A notice that asks the owner something, and whether it still stands.

import { planPath, queuePath } from '../../store/files/layout.ts';
import { loadQueueFormat } from '../../store/files/queue-files.ts';
import { textAt } from '../../store/git/repository.ts';
import { textHashOf } from '../../store/history/provenance.ts';
import type { Ask } from '../../store/outbox/slack-state.ts';
import type { View } from '../../store/read/view.ts';
import { openQuestions } from '../../store/records/owner-needs.ts';
import { isGoal } from '../../task/goal.ts';
import type { NoticeFields } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { describeProposal, describeSubmission, replyToCopy } from './review.ts';

interface Kind {
  isOpen(task: Task): boolean;
  pin(task: Task): string;
  hint: string;
}

export type TaskAsk = Exclude<Ask['kind'], 'question'>;

export const KINDS: Record<TaskAsk, Kind> = {
  escalation: {
    isOpen: ({ status }) => status === 'blocked',
    pin: ({ blockedAt, blockedReason }) => `${blockedAt} ${blockedReason}`,
    hint: 'Reply in this thread with "unblock: what has changed" or "cancel: why".',
  },
  review: {
    isOpen: ({ status, approvedBy }) => status === 'in-review' && approvedBy === null,
    // Work outside a project has no commit to tell one submission from the next.
    pin: ({ commit, rejections, plansApproved }) =>
      `${commit} ${rejections}${plansApproved ? ` ${plansApproved}` : ''}`,
    hint: 'Reply in this thread with "approve", "reject: what must change" or "cancel: why".',
  },
};

export function stands({ kind, pin, task: id }: Ask, view: View): boolean {
  if (kind === 'question') return openQuestions(view).some(({ id }) => id === pin);
  const task = view.board.byId.get(id);
  return task !== undefined && KINDS[kind].isOpen(task) && KINDS[kind].pin(task) === pin;
}

/** The task is read as the notice's commit left it: it may have moved on while Slack was down. */
export async function askOf(
  view: View,
  asks: NoticeFields & { commit: string },
): Promise<{ ask: Ask; about: string[]; how: string[] } | null> {
  if (asks.kind === 'answer' || asks.kind === 'hold') return null;
  if (asks.kind === 'question')
    return { ask: { kind: 'question', task: '', pin: asks.question }, about: [], how: ['Or reply in this thread.'] };
  const { kind, agent, task: id, commit } = asks;
  const place = { agent, path: queuePath(agent) };
  const queue = (await loadQueueFormat()).parseQueue((await textAt(view.team.root, commit, place.path)) ?? '', place);
  const task = queue.tasks.find((one) => one.id === id);
  if (task === undefined || !KINDS[kind].isOpen(task)) return null;
  const plan = isGoal(task) ? await textAt(view.team.root, commit, planPath(id)) : null;
  const about = (): Promise<string[]> =>
    plan === null ? describeSubmission(view, task) : describeProposal(view, task, plan);
  const named =
    kind === 'review' && /^[\da-f]{7,}$/.test(task.commit ?? '') ? `It is commit ${task.commit?.slice(0, 12)}. ` : '';
  const copy = kind === 'review' ? replyToCopy(task, view.team.settings) : [];
  const hint =
    copy.length > 0
      ? 'Reply in this thread. To refuse it: "reject: what must change" or "cancel: why".'
      : KINDS[kind].hint;
  return {
    ask: {
      kind,
      task: task.id,
      pin: KINDS[kind].pin(task),
      seen: { commit: task.commit ?? undefined, textHash: textHashOf(task, plan) },
    },
    about: kind === 'review' ? await about() : [],
    how: [`${named}${hint}`, ...copy],
  };
}
