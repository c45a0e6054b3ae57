// What a triage may answer. Each action is then carried out by the command that a person would use.

import * as z from 'zod/mini';
import { anyId } from '../../commands/inputs.ts';
import { oneLine } from '../../task/notices.ts';
import type { ActionType } from '../prompts/triage.ts';

const text = z.string();
const maybe = z.optional(text);

const texts = z.optional(z.array(text));

/** What `add` and `edit` both set. */
const taskFields = { description: maybe, criteria: texts, dependsOn: texts, reviewer: maybe, repeat: maybe };

const ACTIONS = {
  reorder: z.strictObject({ type: z.literal('reorder'), tasks: z.array(anyId) }),
  defer: z.strictObject({ type: z.literal('defer'), task: text, minutes: z.number(), reason: maybe }),
  add: z.strictObject({
    type: z.literal('add'),
    agent: maybe,
    title: text,
    ...taskFields,
    priority: z.optional(z.number()),
    project: maybe,
    key: maybe,
    for: maybe,
  }),
  plan: z.strictObject({ type: z.literal('plan'), title: text, description: maybe, project: maybe }),
  edit: z.strictObject({ type: z.literal('edit'), task: text, title: maybe, ...taskFields }),
  cancel: z.strictObject({ type: z.literal('cancel'), task: text, reason: maybe }),
  rule: z.strictObject({ type: z.literal('rule'), text, incident: maybe }),
  comment: z.strictObject({ type: z.literal('comment'), task: text, text }),
  assign: z.strictObject({ type: z.literal('assign'), task: text, agent: text }),
  prioritise: z.strictObject({ type: z.literal('prioritise'), task: text, priority: z.number() }),
  unblock: z.strictObject({ type: z.literal('unblock'), task: text, without: texts, reason: text }),
  escalate: z.strictObject({ type: z.literal('escalate'), task: maybe, reason: text }),
  reply: z.strictObject({ type: z.literal('reply'), to: text, text }),
  answer: z.strictObject({ type: z.literal('answer'), poll: text, answer: text, reason: maybe }),
} satisfies Record<ActionType, unknown>;

export type Action = z.infer<(typeof ACTIONS)[ActionType]>;

const isActionType = (type: string): type is ActionType => Object.hasOwn(ACTIONS, type);

/** A model often writes null, "" or [] for what it leaves out. */
function fieldsOf(raw: unknown): Record<string, unknown> {
  const fields = Object.entries(z.record(text, z.unknown()).safeParse(raw).data ?? {});
  const isEmpty = (value: unknown): boolean =>
    value === null || value === '' || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(fields.filter(([, value]) => !isEmpty(value)));
}

/** The action, or why it is none. One with an unknown field is not done in part: that field may be its point. */
export function readAction(raw: unknown): Action | string {
  const given = fieldsOf(raw);
  const type = String(given.type).toLowerCase().replace('prioritize', 'prioritise');
  if (!isActionType(type)) return 'there is no such action';
  const parsed = ACTIONS[type].safeParse({ ...given, type });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `${type} has no field ${issue.keys.map((key) => `"${key}"`).join(' or ')}`
      : `its ${String(issue.path[0])} is missing or not valid`,
  );
  return [...new Set(faults)].join(', and ');
}

/** What was tried, to follow "Could not". It takes any value, since what was no action must be told too. */
export function describeAttempt(raw: unknown): string {
  const given = fieldsOf(raw);
  const field = (name: string, form: string = '%'): string => {
    const value = given[name];
    return typeof value === 'string' ? form.replace('%', () => oneLine(value, 100)) : '';
  };
  const task = field('task') || 'a task';
  const attempts: Record<ActionType, string> = {
    reorder: 'reorder the ready tasks',
    defer: `defer ${task}`,
    add: `add ${field('title', '"%"') || 'a task'}${field('agent', ' for %')}`,
    plan: `plan ${field('title', '"%"') || 'a goal'}`,
    edit: `edit ${task}`,
    cancel: `cancel ${task}`,
    rule: `propose the rule${field('text', ' "%"')}`,
    comment: `comment on ${task}`,
    assign: `assign ${task}${field('agent', ' to %')}`,
    prioritise: `change the priority of ${task}`,
    unblock: `unblock ${task}`,
    escalate: `escalate${field('reason', ' "%"')}`,
    reply: `reply${field('to', ' to %')}${field('text', ' with "%"')}`,
    answer: `answer ${field('poll') || 'a poll'}`,
  };
  const type = field('type').toLowerCase();
  if (isActionType(type)) return attempts[type];
  return type ? `"${type}"${field('task', ' %')}${field('title', ' "%"')}` : 'read one of the actions';
}

/** Only the actions on offer, since every word of it is paid for. */
export function answerSchema(offered: ActionType[]): Record<string, unknown> {
  const answer = z.object({ actions: z.array(z.union(offered.map((type) => ACTIONS[type]))) });
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { io: 'input' });
  return schema;
}
