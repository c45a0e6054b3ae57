import type { ListedTask } from '../../commands/board/list.ts';
import type { TaskDetail } from '../../commands/board/show.ts';
import { describeGoalCost } from '../../commands/board/stats-words.ts';
import { awaitsApproval, isGoal } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { describeBlocker, type Task } from '../../task/task.ts';
import { describeResult, verifyResults } from '../../task/verify.ts';
import { columns, indented } from '../terminal.ts';
import { partsTable, planPage, progressLine } from './goal.ts';

export function taskLine(task: Task): string {
  return `${task.id} (${task.agent}, ${task.status}): ${task.title}`;
}

function remark(task: ListedTask): string {
  if (awaitsApproval(task)) return ' [goal: its plan waits for you]';
  if (isGoal(task) && task.status !== 'blocked')
    return task.progress?.parts ? ` [goal: ${progressLine(task.progress)}]` : ' [goal]';
  if (task.status === 'in-review' && task.notBefore !== null) return ` [after ${task.notBefore}]`;
  if (task.status !== 'blocked') return '';
  return task.blockedReason
    ? ` [${oneLine(task.blockedReason, 60)}]`
    : task.dependsOn.length > 0
      ? ` [on ${task.dependsOn.join(', ')}]`
      : '';
}

export function noTasks({
  agent,
  status,
  all,
  at,
}: Partial<Record<'agent' | 'status' | 'all' | 'at', unknown>>): string {
  if (at !== undefined) return 'No tasks then.';
  if (agent !== undefined || status !== undefined) return 'No task matches.';
  const add = 'Add one with: crewtab add <agent> "<title>"';
  return all ? `No tasks. ${add}` : `No open tasks. ${add}\nSee the finished ones with: crewtab list --all`;
}

export function taskTable(tasks: ListedTask[]): string {
  const hasProjects = tasks.some(({ project }) => project !== null && project !== 'none');
  const project = (task: Task): string[] => (hasProjects ? [task.project ?? '-'] : []);
  return columns(
    tasks.map((task) => [
      task.id,
      task.agent,
      task.status,
      `P${task.priority}`,
      ...project(task),
      task.title + remark(task),
    ]),
  );
}

const MOST_FILES: number = 40;
const bulleted = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

export function taskPage(task: TaskDetail): string {
  const more = task.files.length - MOST_FILES;
  const { goal, budgetUsd } = task;
  const details: [string, string | number | null][] = [
    ['Priority', task.priority],
    ['For role', task.role],
    ['Part of', task.partOf],
    ['Goal', goal && (goal.parts.length > 0 ? progressLine(goal.progress) : 'no parts yet')],
    ['Cost', goal && describeGoalCost(goal, budgetUsd)],
    ['Document', goal?.document ?? null],
    ['Depends on', task.dependsOn.join(', ') || null],
    ['Blocked', describeBlocker(task)],
    ['Project', task.project],
    ['Branch', task.branch],
    ['Merged as', task.merged],
    ['Reverts', task.reverts],
    ['Reviewer', task.reviewedBy],
    ['Tier', task.tier],
    ['Approved by', task.approvedBy],
    ['Returned', task.returned],
    ['Merge waits for', task.waiting],
    ['Source', task.source],
    ['Pull request', task.pullRequest],
    ['Follows', task.parent],
    ['Next run', task.nextRun],
    ['Claimed by', task.claimedBy],
    ['Session', task.session && `${task.session.agent}, ${task.session.mode}, since ${task.session.startedAt}`],
    ['Attempts', task.attempts || null],
    ['Repeat', task.repeat],
    ['Not before', task.notBefore],
    ['Started', task.startedAt],
    ['Completed', task.completedAt],
    ['File', `${task.path}:${task.line}`],
  ];
  const parts: [string, string | null][] = [
    ['Description', task.description],
    ['Acceptance criteria', bulleted(task.criteria)],
    ['Verify', bulleted(task.verified.length > 0 ? verifyResults(task).map(describeResult) : task.verify)],
    ['Attached files', bulleted(task.attachments)],
    ['Parts', goal && partsTable(goal)],
    ['Plan', goal?.plan ? planPage(task.id, goal.plan) : null],
    ['Next tasks', bulleted(task.nextTasks)],
    ['Notes', task.notes],
    ['Summary', task.summary],
    ['Could not verify', bulleted(task.unverified)],
    ['Noticed', bulleted(task.noticed)],
    [
      'Files',
      [...task.files.slice(0, MOST_FILES), ...(more > 0 ? [`…and ${more} more: crewtab diff ${task.id}`] : [])].join(
        '\n',
      ),
    ],
    [
      'Comments',
      task.comments.map(({ at, by, text }) => `- ${[at, by && `${by}:`, text].filter(Boolean).join(' ')}`).join('\n'),
    ],
    ['Checkpoint', task.checkpoint],
    ['Review', task.feedback],
  ];
  return [
    taskLine(task),
    columns(details.flatMap(([label, value]) => (value === null ? [] : [[label, String(value)]]))),
    ...parts.flatMap(([title, body]) => (body ? [`${title}\n${indented(body)}`] : [])),
  ].join('\n\n');
}
