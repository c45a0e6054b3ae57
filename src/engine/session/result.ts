// What a supervisor writes down as it goes, so that whoever closes the session knows as much as it did.
import * as z from 'zod/mini';
import type { Usage } from '../../job/agent-call.ts';
import { ENDING_KINDS } from '../../schedule/after-call.ts';
import { readSessionNote, writeSessionNote } from '../../store/local/sessions.ts';
import { teamRedactor } from '../../store/read/team.ts';

const amount = z.nullable(z.number());
const usageSchema = z.object({ inputTokens: amount, outputTokens: amount, usd: amount });

const resultSchema = z.object({
  ending: z.object({
    kind: z.enum(ENDING_KINDS),
    reason: z.optional(z.string()),
    resetsAt: z.optional(amount),
  }),
  usage: usageSchema,
  /** Whether the agent was started. */
  started: z.boolean(),
  lastWords: z.optional(z.string()),
});
/** As a runner's result, or `crashed` if the supervisor died without one. */
export type Result = z.infer<typeof resultSchema>;

/** The state of the work just before the agent started. */
const startSchema = z.object({ tree: z.string(), checkpoint: z.string() });
export type StartingPoint = z.infer<typeof startSchema>;

export const NOTHING_SPENT: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };

/** Null if the agent was never started. */
export function readStart(root: string, id: string): StartingPoint | null {
  return readSessionNote(root, id, 'start', startSchema);
}

export function readResult(root: string, id: string): Result {
  const result = readSessionNote(root, id, 'result', resultSchema);
  if (result !== null) return result;
  const unknown = { inputTokens: null, outputTokens: null, usd: null };
  const started = readStart(root, id) !== null;
  const usage = started ? (readSessionNote(root, id, 'usage', usageSchema) ?? unknown) : NOTHING_SPENT;
  return { ending: { kind: 'crashed' }, usage, started };
}

const OF_THE_MACHINE: RegExp =
  /\b(ENOSPC|EDQUOT|EMFILE|ENFILE|ENOMEM)\b|no space left on device|disk quota exceeded|too many open files|cannot allocate memory/i;

/** Redacted now, because whoever closes the session may have another environment. */
export function keepResult(root: string, id: string, { ending, usage, started, lastWords }: Result): Result {
  const hide = (text?: string): string | undefined => text && teamRedactor(root)(text);
  const reason = hide(ending.reason);
  const kind = ending.kind === 'failed' && OF_THE_MACHINE.test(reason ?? '') ? 'unavailable' : ending.kind;
  const result = { ending: { ...ending, kind, reason }, usage, started, lastWords: hide(lastWords) };
  writeSessionNote(root, id, 'result', result);
  return result;
}

const ENDINGS: Record<Result['ending']['kind'], string> = {
  exited: 'the agent exited',
  failed: 'the agent failed',
  deadline: 'it ran out of time',
  stalled: 'it gave no output for limits.stall_time',
  budget: 'it reached its budget',
  stopped: 'it was stopped',
  limited: 'the runner met a rate or usage limit, or its service is down',
  unavailable: 'the runner could not start or sign in',
  unprepared: 'the project could not be set up',
  crashed: 'its supervisor died',
  lost: 'it lost its worker',
};

export function describeEnding({ kind, reason }: Result['ending']): string {
  return reason ? `${ENDINGS[kind]} (${reason})` : ENDINGS[kind];
}
