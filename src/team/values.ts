// Values that both the settings and the roles use.
import * as z from 'zod/mini';
import { readDuration } from '../task/time.ts';

/** Gives a key its text for the references, and the value that an error shows as valid. */
export function about<Schema extends z.ZodMiniType>(schema: Schema, description: string, example: unknown): Schema {
  return schema.check(z.describe(description), z.meta({ examples: [example] }));
}

export const agentName = z
  .string()
  .check(z.regex(/^[a-z][a-z0-9_-]{0,39}$/, 'a name of up to 40 letters, digits, - and _ that starts with a letter'));

export const workerLabel = z.pipe(
  z.string().check(z.regex(/^[a-z0-9][\w.-]{0,62}$/i, 'a label of letters, digits, dots and dashes, such as big')),
  z.transform((label: string): string => label.toLowerCase()),
);

export const whole = z.int().check(z.positive());

export const strings = z.array(z.string());

export const variableNames = z.array(z.string().check(z.regex(/^[A-Za-z_]\w*$/, "a variable's name, with no value")));

/** A duration, in milliseconds, that passes `test`. `wanted` ends the sentence "It must be ...". */
export function durationThat(test: (ms: number) => boolean, wanted: string): z.ZodMiniType<number, string> {
  const passes = (text: string): boolean => {
    const ms = readDuration(text);
    return ms !== null && test(ms);
  };
  return z.pipe(
    z.string().check(z.refine(passes, wanted)),
    z.transform((text: string): number => readDuration(text) ?? 0),
  );
}

export const duration = durationThat(() => true, 'a time with its unit, such as 90s, 15m or 2h');

export const sandboxChoice = z.enum(['required', 'auto', 'off']);
export type SandboxChoice = z.infer<typeof sandboxChoice>;

export const hosts = z.array(
  z
    .string()
    .check(
      z.regex(
        /^(\*|(\*\.)?[\w-]+(\.[\w-]+)*)(:\d+)?$/,
        'a host with no https:// or path, as in api.example.com or *.example.com',
      ),
    ),
);

export const runner = z.union([
  z.enum(['claude-code', 'codex', 'gemini', 'opencode']),
  z.strictObject({
    command: about(strings.check(z.minLength(1)), 'Any program, then its arguments.', ['./my-agent', '--flag']),
  }),
  z.strictObject({
    acp: about(strings.check(z.minLength(1)), 'An agent that speaks ACP, then its arguments.', ['my-agent', '--acp']),
  }),
]);
export type RunnerChoice = z.infer<typeof runner>;

/** What a pause or a spending record calls a runner. Two different programs are two runners. */
export function runnerName(choice: RunnerChoice): string {
  return typeof choice === 'string' ? choice : Object.entries(choice).flat(2).join(' ');
}

/** The model of an agent that is left to choose its own. */
export const DEFAULT_MODEL: string = 'default';
