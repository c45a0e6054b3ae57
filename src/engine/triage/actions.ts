// What a triage may answer. Each action is then carried out by the command that a person would use.
import * as z from 'zod/mini';
import { anyId } from '../../commands/inputs.ts';
import type { ActionType } from '../prompts/triage.ts';

const text = z.string();
const maybe = z.optional(text);

const ACTIONS = {
  reorder: z.object({ type: z.literal('reorder'), tasks: z.array(anyId) }),
  defer: z.object({ type: z.literal('defer'), task: text, minutes: z.number(), reason: maybe }),
  add: z.object({
    type: z.literal('add'),
    agent: maybe,
    title: text,
    description: maybe,
    criteria: z.optional(z.array(text)),
    priority: z.optional(z.number()),
    project: maybe,
    key: maybe,
    dependsOn: z.optional(z.array(text)),
    for: maybe,
  }),
  comment: z.object({ type: z.literal('comment'), task: text, text }),
  assign: z.object({ type: z.literal('assign'), task: text, agent: text }),
  prioritise: z.object({ type: z.literal('prioritise'), task: text, priority: z.number() }),
  unblock: z.object({ type: z.literal('unblock'), task: text, without: z.optional(z.array(text)), reason: text }),
  escalate: z.object({ type: z.literal('escalate'), task: maybe, reason: text }),
  reply: z.object({ type: z.literal('reply'), to: text, text }),
  answer: z.object({ type: z.literal('answer'), poll: text, answer: text, reason: maybe }),
} satisfies Record<ActionType, unknown>;

export type Action = z.infer<(typeof ACTIONS)[ActionType]>;

const isActionType = (type: string): type is ActionType => Object.hasOwn(ACTIONS, type);

/** The action, or why it is none. A model often writes null or "" for what it leaves out. */
export function readAction(raw: unknown): Action | string {
  const fields = Object.entries(z.record(text, z.unknown()).safeParse(raw).data ?? {});
  const given = Object.fromEntries(fields.filter(([, value]) => value !== null && value !== ''));
  const type = String(given.type).toLowerCase().replace('prioritize', 'prioritise');
  if (!isActionType(type)) return 'there is no such action';
  const parsed = ACTIONS[type].safeParse({ ...given, type });
  return parsed.success ? parsed.data : `its ${String(parsed.error.issues[0]?.path[0])} is missing or not valid`;
}

/** Only the actions on offer, since every word of it is paid for. */
export function answerSchema(offered: ActionType[]): Record<string, unknown> {
  const answer = z.object({ actions: z.array(z.union(offered.map((type) => ACTIONS[type]))) });
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { io: 'input' });
  return schema;
}
