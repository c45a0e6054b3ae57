// The bodies that the API answers with. Each is typed as its command's result, so the two cannot drift apart.
import * as z from 'zod/mini';
import type { Brief } from '../commands/board/brief.ts';
import type { Message } from '../format/inbox.ts';
import { type Task, taskFields } from '../task/task.ts';

const orNull = z.nullable(z.string());

const task = z.extend(taskFields, {
  id: z.string(),
  agent: z.string(),
  comments: z.array(z.object({ at: orNull, by: orNull, text: z.string() })),
  notes: z.string(),
  path: z.string(),
  line: z.int(),
}) satisfies z.ZodMiniType<Task>;

const message = z.object({
  id: z.optional(z.string()),
  from: z.string(),
  at: orNull,
  text: z.string(),
}) satisfies z.ZodMiniType<Message>;

const briefTask = z.nullable(
  z.extend(z.pick(task, { id: true, title: true, status: true, priority: true, returned: true }), { heldBy: orNull }),
);
const heartbeat = z.object({
  active: briefTask,
  next: briefTask,
  inbox: z.array(z.pick(message, { from: true, text: true })),
}) satisfies z.ZodMiniType<Brief>;

export const ref = (name: string): object => ({ $ref: `#/components/schemas/${name}` });

/** An answer may gain keys, and `show` has more than a task's. */
function describe(schema: z.ZodMiniType): object {
  const { $schema: _, ...described } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => {
      delete jsonSchema.additionalProperties;
      delete jsonSchema.default;
    },
  });
  return described;
}

export const SCHEMAS: Record<string, object> = {
  Task: describe(task),
  Tasks: { type: 'array', items: ref('Task') },
  Heartbeat: describe(heartbeat),
  Messages: describe(z.array(message)),
  Failure: describe(z.object({ error: z.string() })),
};

const GIVE_A_TASK =
  'add plan propose show edit start comment block done unblock approve reject reopen assign cancel take release revert'.split(
    ' ',
  );

/** By command. */
export const RESULTS: Record<string, string> = {
  ...Object.fromEntries(GIVE_A_TASK.map((name) => [name, 'Task'])),
  list: 'Tasks',
  heartbeat: 'Heartbeat',
  inbox: 'Messages',
};
