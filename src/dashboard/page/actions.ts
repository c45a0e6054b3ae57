// The owner's actions as forms. Each sends one command, and the command decides whether it is allowed.

import { type Signal, signal } from '@preact/signals';
import type { TaskPage } from '../../commands/board/task-page.ts';
import { criteriaText, readCriteria } from '../../task/criteria.ts';

export interface Field {
  name: string;
  label: string;
  kind?: 'text' | 'long' | 'number' | 'flag';
  options?: string[];
  value?: string;
  hint?: string;
  required?: boolean;
}

/** What was typed, by field. A field that is empty is left out. */
type Values = Record<string, string | undefined>;

export interface Action {
  title: string;
  verb: string;
  about?: string;
  method?: 'PATCH';
  path: string;
  fields: Field[];
  /** By default, the values as they are. */
  body?(values: Values): object;
}

export const openAction: Signal<Action | null> = signal<Action | null>(null);

const split = (text: string | undefined, between: RegExp): string[] | undefined =>
  text?.split(between).filter((part) => part.trim() !== '');

function taskFields(task?: TaskPage['task']): Field[] {
  return [
    { name: 'title', label: 'Title', required: true, value: task?.title },
    { name: 'description', label: 'Description', kind: 'long', value: task?.description },
    {
      name: 'criterion',
      label: 'Acceptance criteria',
      hint: 'one a line; indent a line to go on with the one above',
      kind: 'long',
      value: task && criteriaText(task.criteria),
    },
    {
      name: 'priority',
      label: 'Priority',
      hint: 'lower goes first',
      kind: 'number',
      required: !!task,
      value: task && String(task.priority),
    },
    { name: 'dependsOn', label: 'Depends on', hint: 'as in TASK-12, TASK-34', value: task?.dependsOn.join(', ') },
  ];
}

function taskInput({ criterion, dependsOn, priority, ...rest }: Values): object {
  const lists = {
    criterion: criterion === undefined ? undefined : readCriteria(criterion),
    dependsOn: split(dependsOn, /[\s,]+/),
  };
  return { ...rest, ...lists, priority: priority && Number(priority) };
}

export function addTask(agents: string[], projects: string[]): Action {
  const project: Field[] =
    projects.length > 1 ? [{ name: 'project', label: 'Project', options: [...projects, 'none'] }] : [];
  const fields = [{ name: 'agent', label: 'Agent', options: agents }, ...project, ...taskFields()];
  return { title: 'Add a task', verb: 'Add task', path: '/tasks', fields, body: taskInput };
}

const CLEARED_AS: Values = { description: 'description', criterion: 'criteria', dependsOn: 'depends-on' };

export function editTask({ task }: TaskPage): Action {
  const fields = taskFields(task);
  // Only what was changed is sent, with what it was, so that an edit made elsewhere meanwhile stays.
  const { title, description, criteria, priority, dependsOn } = task;
  const was = { title, description, criteria, priority, dependsOn };
  const body = (values: Values): object => {
    const changed = fields.filter(({ name, value = '' }) => (values[name] ?? '') !== value).map(({ name }) => name);
    const clear = changed.flatMap((name) => (values[name] === undefined ? (CLEARED_AS[name] ?? []) : []));
    return { ...taskInput(Object.fromEntries(changed.map((name) => [name, values[name]]))), clear, was };
  };
  return { title: `Edit ${task.id}`, verb: 'Save', method: 'PATCH', path: `/tasks/${task.id}`, fields, body };
}

/** A dialog can stay open while the work is replaced, so a verdict names what the page showed when it was opened. */
const commitSeen = ({ task }: TaskPage): string => task.commit ?? 'unchecked';

export function approveTask(page: TaskPage): Action {
  const {
    task: { id, textHash },
    checklist,
  } = page;
  const items = checklist.map((item, at): Field => ({ name: `item ${at}`, label: item, required: true }));
  return {
    title: `Approve ${id}`,
    verb: 'Approve',
    about: `The work is then merged.${items.length > 0 ? ' It is tier 3, so each item needs an answer.' : ''}`,
    path: `/tasks/${id}/approve`,
    fields: [...items, { name: 'note', label: 'What you checked', kind: 'long' }],
    body: (values) => ({
      commit: commitSeen(page),
      textHash,
      note: values.note,
      checklist: items.map(({ name, label }) => `${label}: ${values[name] ?? ''}`),
    }),
  };
}

function onTask(command: string, verb: string, about: string, fields: Field[]): (id: string) => Action {
  return (id) => ({ title: `${verb} ${id}`, verb, about, path: `/tasks/${id}/${command}`, fields });
}

const rejection = onTask('reject', 'Reject', 'It goes back to its author, first in line.', [
  { name: 'reason', label: 'What must change, and why', kind: 'long', required: true },
]);
export function rejectTask(page: TaskPage): Action {
  return { ...rejection(page.task.id), body: (values) => ({ ...values, commit: commitSeen(page) }) };
}

export const unblockTask = onTask('unblock', 'Unblock', 'Its next session reads what you write.', [
  { name: 'reason', label: 'What has changed', kind: 'long' },
]);
export const stopTask = onTask(
  'stop',
  'Stop',
  'The work so far is saved, and the task is blocked until you unblock it.',
  [],
);

export function unblockWithout(id: string, dependency: string | undefined): Action {
  if (dependency === undefined) return unblockTask(id);
  const about = `This breaks the loop: it goes ahead without ${dependency}.`;
  return { ...unblockTask(id), about, body: (values) => ({ ...values, without: [dependency] }) };
}

export function commentOn(id: string): Action {
  const fields: Field[] = [{ name: 'text', label: 'Comment', kind: 'long', required: true }];
  return { title: `Comment on ${id}`, verb: 'Comment', path: `/tasks/${id}/comment`, fields };
}

export function tell(agent: string): Action {
  const about = `${agent} reads it in its running session, or else at the next heartbeat and session.`;
  const fields: Field[] = [{ name: 'text', label: 'Message', kind: 'long', required: true }];
  return { title: `Tell ${agent}`, verb: 'Tell', about, path: `/inbox/${agent}`, fields };
}

export function answer(id: string, question: string): Action {
  const fields: Field[] = [{ name: 'text', label: 'Message', kind: 'long', required: true }];
  return { title: `Answer ${id}`, verb: 'Answer', about: question, path: `/questions/${id}/answer`, fields };
}

export function pause(agent?: string): Action {
  return {
    title: `Pause ${agent ?? 'the team'}`,
    verb: 'Pause',
    about: 'Nothing more starts until you resume.',
    path: '/pause',
    fields: [
      { name: 'reason', label: 'Why' },
      { name: 'now', label: 'End the running sessions too', kind: 'flag' },
    ],
    body: ({ reason, now }) => ({ agent, reason, now: now !== undefined }),
  };
}

export function resume(agent?: string): Action {
  const about = agent
    ? 'Work starts again at the next heartbeat.'
    : 'This lifts every pause, those of agents and runners too.';
  return {
    title: `Resume ${agent ?? 'everything'}`,
    verb: 'Resume',
    about,
    path: '/resume',
    fields: [],
    body: () => ({ agent }),
  };
}
