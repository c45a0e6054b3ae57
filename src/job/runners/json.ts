import type * as z from 'zod/mini';

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Null unless the line is a JSON object of this shape. Runners print many other things, and add more with each version. */
export function readJsonLine<T>(schema: z.ZodMiniType<T>, line: string): T | null {
  return line.startsWith('{') ? (schema.safeParse(parseJson(line)).data ?? null) : null;
}

/** The JSON that an answer ends with, whatever talk or code fence is around it. */
export function findAnswer(text: string): unknown {
  const body = text.slice(0, text.lastIndexOf('}') + 1);
  const lineStarts = [...body.matchAll(/^\{/gm)].slice(-20).map((match) => match.index);
  const candidates = [text, ...[body.indexOf('{'), ...lineStarts].map((start) => body.slice(start))];
  return candidates.map(parseJson).find((value) => value !== undefined);
}
