// The forms that say what is to be done.
import type { Overview } from '../../../commands/board/overview.ts';
import { criteriaText, readCriteria } from '../../../task/criteria.ts';
import { isGoal } from '../../../task/goal.ts';
import type { Task } from '../../../task/task.ts';
import { type Action, type Field, needed, type Values } from './action.ts';

const split = (text: string | undefined, between: RegExp): string[] | undefined =>
  text?.split(between).filter((part) => part.trim() !== '');

const BUDGET: Field = { name: 'budget', label: 'Budget', hint: 'in dollars, for all of it', kind: 'dollars' };

const FILES: Field = { name: 'attach', label: 'Attach', hint: 'screenshots, logs or documents', kind: 'files' };

function taskFields(task?: Task): Field[] {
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
    task && isGoal(task)
      ? { ...BUDGET, value: String(task.budgetUsd ?? '') }
      : {
          name: 'verify',
          label: 'Verify',
          hint: 'commands that must pass, one a line',
          kind: 'long',
          value: task?.verify.join('\n'),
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
    FILES,
  ];
}

function taskInput({ criterion, dependsOn, verify, priority, budget, ...rest }: Values): object {
  const lists = {
    criterion: criterion === undefined ? undefined : readCriteria(criterion),
    verify: split(verify, /\r?\n/),
    dependsOn: split(dependsOn, /[\s,]+/),
  };
  return { ...rest, ...lists, priority: priority && Number(priority), budget: budget && Number(budget) };
}

const projectField = (options: string[]): Field[] =>
  options.length > 1 ? [{ name: 'project', label: 'Project', options }] : [];

export function assigneeField(agents: string[], roles: string[], value?: string): Field {
  const hint = roles.length > 0 ? 'or a role, for the first of its agents to be free' : undefined;
  return { name: 'agent', label: 'Agent', hint, options: [...agents, ...roles], value };
}

export function addTask({ agents, roles, projects }: Overview, agent?: string): Action {
  const fields = [assigneeField(agents, roles, agent), ...projectField([...projects, 'none']), ...taskFields()];
  return { title: 'Add a task', verb: 'Add task', path: '/tasks', fields, body: taskInput };
}

export function addGoal({ projects }: Overview): Action {
  return {
    title: 'Add a goal',
    verb: 'Add goal',
    about: 'The manager makes a plan of it, whose steps become tasks once it is approved.',
    path: '/goals',
    fields: [needed('text', 'What you want'), ...projectField(projects), BUDGET, FILES],
    body: taskInput,
    leadsTo: ({ id }) => id,
  };
}

const CLEARED_AS: Values = {
  description: 'description',
  criterion: 'criteria',
  dependsOn: 'depends-on',
  verify: 'verify',
  budget: 'budget',
};

export function editTask(task: Task): Action {
  const fields = taskFields(task);
  // Only what was changed is sent, with what it was, so that an edit made elsewhere meanwhile stays.
  const { title, description, criteria, verify, priority, dependsOn } = task;
  const was = { title, description, criteria, verify, priority, dependsOn };
  const body = (values: Values): object | null => {
    const changed = fields.filter(({ name, value = '' }) => (values[name] ?? '') !== value).map(({ name }) => name);
    if (changed.length === 0) return null;
    const clear = changed.flatMap((name) => (values[name] === undefined ? (CLEARED_AS[name] ?? []) : []));
    return { ...taskInput(Object.fromEntries(changed.map((name) => [name, values[name]]))), clear, was };
  };
  return {
    title: `Edit ${task.id}`,
    verb: 'Save',
    opener: 'Edit',
    method: 'PATCH',
    path: `/tasks/${task.id}`,
    fields,
    body,
  };
}
