// What can be done to a task as it stands, and what each would bring about.
import type { Overview } from '../../../commands/board/overview.ts';
import type { TaskPage } from '../../../commands/board/task-page.ts';
import { isFinished } from '../../../task/task.ts';
import { counted } from '../words.ts';
import { type Action, type Field, needed, wanted } from './action.ts';
import { assigneeField, editTask } from './write-task.ts';

function onTask(id: string, command: string, verb: string, about: string, ...fields: Field[]): Action {
  return { title: `${verb} ${id}`, verb, about, path: `/tasks/${id}/${command}`, fields };
}

const untilResumed = ({ outlook: { paused } }: TaskPage): string =>
  paused === null ? '' : ` That waits until you resume ${paused}.`;

/** A dialog can stay open while the work is replaced, so a verdict names what the page showed when it was opened. */
const commitSeen = ({ task }: TaskPage): string => task.commit ?? 'unchecked';

function afterApproval(page: TaskPage): string {
  const { task, outlook } = page;
  if (task.goal?.plan) {
    const start = outlook.paused === 'the team' ? ' None starts until you resume the team.' : '';
    return `This adds ${counted(task.goal.plan.steps.length, 'task')}, one for each step.${start}`;
  }
  if (outlook.mergesBy === null) return 'There is nothing to merge, so the task is then completed.';
  const merge = {
    queue: 'The work joins the merge queue, and is merged if the checks still pass.',
    github: "Its pull request is merged once CI and the repository's rules on GitHub allow it.",
  };
  return merge[outlook.mergesBy] + untilResumed(page);
}

function approve(page: TaskPage): Action {
  const { id, textHash, goal } = page.task;
  const items = page.checklist.map((item, at): Field => ({ name: `item ${at}`, label: item, required: true }));
  const about = afterApproval(page) + (items.length > 0 ? ' It is tier 3, so each item needs an answer.' : '');
  const note = wanted('note', goal ? 'A note for those who do the steps' : 'What you checked');
  return {
    ...onTask(id, 'approve', 'Approve', about, ...items, note),
    body: (values) => ({
      commit: commitSeen(page),
      textHash,
      note: values.note,
      checklist: items.map(({ name, label }) => `${label}: ${values[name] ?? ''}`),
    }),
  };
}

function afterReturn(page: TaskPage): string {
  const { task, outlook } = page;
  if (task.goal) return `${task.agent} plans it again, with your reason.${untilResumed(page)}`;
  if (outlook.rejectionBlocks) return 'It has no round or session left, so it is then blocked until you unblock it.';
  return `It goes back to ${task.agent}, with your reason.${untilResumed(page)}`;
}

const REASON: Field = needed('reason', 'What must change, and why');

function reject(page: TaskPage): Action {
  const action = onTask(page.task.id, 'reject', 'Reject', afterReturn(page), REASON);
  return { ...action, body: (values) => ({ ...values, commit: commitSeen(page) }) };
}

const AFTER_UNBLOCK: string =
  'Its next session reads what you write. Submitted work goes back to its checks instead: to have it changed, comment first.';

export function unblock(id: string, without: string[], more: string = ''): Action {
  const about = without.length > 0 ? `It no longer waits for ${without.join(', ')}.` : AFTER_UNBLOCK;
  const action = onTask(id, 'unblock', 'Unblock', about + more, wanted('reason', 'What has changed'));
  return { ...action, body: (values) => ({ ...values, without }) };
}

/** A loop gives up one link, and a task that only waits gives up all. One with a reason keeps its dependencies. */
function free(page: TaskPage): Action {
  const { id, blockedReason } = page.task;
  const { loopsThrough, waitsOn } = page.outlook;
  const without = loopsThrough !== null ? [loopsThrough] : blockedReason === null ? waitsOn : [];
  const left = waitsOn.filter((other) => !without.includes(other));
  return unblock(id, without, left.length > 0 ? ` It still waits for ${left.join(', ')}.` : untilResumed(page));
}

export function revert(id: string): Action {
  const about = `A new task undoes its merge, through the checks. Once that is merged, ${id} is blocked with your reason.`;
  return {
    ...onTask(id, 'revert', 'Revert', about, needed('reason', 'What is wrong with it')),
    body: (values) => ({ ...values, detach: true }),
    leadsTo: ({ revert }) => revert?.id,
  };
}

function take({ task: { id, session } }: TaskPage): Action {
  const about = `${session ? 'Its session ends. ' : ''}You get a folder with its work, and no agent touches it until you release it.`;
  return { ...onTask(id, 'take', 'Take', about), outcome: ({ dir }) => `It is yours. Work in:\n${dir}` };
}

function submit(page: TaskPage): Action {
  const about = `Your changes are saved. The checks and the review begin at the next heartbeat.${untilResumed(page)}`;
  return onTask(page.task.id, 'done', 'Submit', about, needed('summary', 'What was done, and how it was tested'));
}

function release({ task: { id, agent } }: TaskPage): Action {
  const about = `Any changes of yours are saved, and it is queued for ${agent}.`;
  return onTask(id, 'release', 'Release', about, wanted('note', 'What you did, and what is left'));
}

function assign({ task: { id, status, session } }: TaskPage, agents: string[], roles: string[]): Action {
  const again = status === 'in-progress' || status === 'in-review' ? ' It is queued again, with the work so far.' : '';
  const about = `It moves to that agent's queue.${again}${session ? ' Its session ends.' : ''}`;
  return onTask(id, 'assign', 'Assign', about, assigneeField(agents, roles));
}

function cancel({ task: { id, goal, session } }: TaskPage): Action {
  const first = goal ? 'Its open parts are cancelled too.' : 'Its work stays on its branch.';
  const about = `${session ? 'Its session ends. ' : ''}${first} Tasks that wait on it are blocked until you decide.`;
  const verb = goal ? 'Cancel goal' : 'Cancel task';
  return { ...onTask(id, 'cancel', verb, about, wanted('reason', 'Why')), title: `Cancel ${id}` };
}

function isApprovable({ task }: TaskPage): boolean {
  if (task.goal) return task.goal.plan?.problems.length === 0;
  return task.approvedBy === null && (task.commit !== null || (task.branch === null && task.session === null));
}

/** The one that the task waits for comes first. */
export function actionsOn(page: TaskPage, { agents, roles, reverting }: Overview): Action[] {
  const { task, outlook } = page;
  const { id, status, session } = task;
  const isOpen = !isFinished(task);
  const isWork = isOpen && task.goal === null;
  const others = agents.filter((name) => name !== task.agent);
  const offers: [isOffered: boolean, action: Action][] = [
    [status === 'in-review' && isApprovable(page), approve(page)],
    [status === 'in-review', reject(page)],
    [status === 'blocked' || (status === 'queued' && outlook.waitsOn.length > 0), free(page)],
    [isWork && outlook.taken && status === 'in-progress', submit(page)],
    [isOpen && task.claimedBy !== null && session === null, release(page)],
    [
      isOpen && session !== null,
      onTask(id, 'stop', 'Stop', 'The work so far is saved, and the task is blocked until you unblock it.'),
    ],
    [outlook.revertible, revert(id)],
    [
      status === 'completed' && !reverting.includes(id),
      onTask(id, 'reopen', 'Reopen', `What was merged stays. ${afterReturn(page)}`, REASON),
    ],
    [
      !outlook.archived,
      { ...onTask(id, 'comment', 'Comment', '', needed('text', 'Comment')), title: `Comment on ${id}` },
    ],
    [!outlook.archived, editTask(task)],
    [isWork && !outlook.taken, take(page)],
    [isWork && others.length > 0, assign(page, others, roles)],
    [isOpen, cancel(page)],
  ];
  return offers.flatMap(([isOffered, action]) => (isOffered ? [action] : []));
}
