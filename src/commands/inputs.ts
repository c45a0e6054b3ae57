// Inputs that several commands share.

import * as z from 'zod/mini';
import { type FileContent, LARGEST_ATTACHMENT, MOST_ATTACHED, megabytes } from '../task/attachments.ts';
import { readTaskId } from '../task/task.ts';

export function described<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  return schema.check(z.describe(description));
}

export function optional<Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> {
  return described(z.optional(schema), description);
}

export function spelledId(spelling: string): string | null {
  return readTaskId(/^\d+$/.test(spelling) ? `TASK-${spelling}` : spelling);
}

export const anyId = z.pipe(
  z.string().check(z.refine((spelling) => spelledId(spelling) !== null, 'expected a task ID such as TASK-35')),
  z.transform((spelling: string): string => spelledId(spelling) ?? spelling),
);
export const id = described(anyId, 'The task, as in TASK-35');

export const longText = z.string().check(z.maxLength(100_000));
export const text = longText.check(z.trim(), z.minLength(1, 'must not be empty'));
export const title = text.check(z.maxLength(500));
export const name = z.string().check(z.trim(), z.toLowerCase());
export const priority = z.int('expected a whole number such as 1').check(z.nonnegative());

export const budget = z.number('expected a number of dollars such as 20').check(z.positive(), z.maximum(1_000_000));

/** One value or several. On the command line, the option is repeated. */
export function several<Item>(
  item: z.ZodMiniType<Item, string>,
  description: string,
): z.ZodMiniOptional<z.ZodMiniType<Item[]>> {
  const one = z.pipe(
    item,
    z.transform((value: Item): Item[] => [value]),
  );
  const list: z.ZodMiniType<Item[]> = z.union([z.array(item), one], {
    error: ({ errors }) => errors[0]?.[0]?.message,
  });
  return optional(list, description);
}

const fitsLimit = (base64: string): boolean => Buffer.byteLength(base64, 'base64') <= LARGEST_ATTACHMENT;

/** The input `attach`. A command is given the content: a front end that takes paths reads them with `readAttachments`. */
export function attached(what: string): z.ZodMiniOptional<z.ZodMiniType<FileContent[]>> {
  const limit = megabytes(LARGEST_ATTACHMENT);
  const base64 = z.string().check(
    z.refine((text) => text.length % 4 === 0 && !/[^A-Za-z\d+/]/.test(text.replace(/==?$/, '')), 'expected base64'),
    z.refine(fitsLimit, `a file may have at most ${limit}`),
  );
  const files = z.array(z.strictObject({ name: title, base64 })).check(z.maxLength(MOST_ATTACHED.files));
  return optional(files, `${what}, of up to ${limit}`);
}

export const ATTACH_HELP: string = 'A screenshot, a log or a document for the agent to read';
