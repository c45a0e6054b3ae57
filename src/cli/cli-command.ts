import type * as z from 'zod/mini';
import { type Command, perform } from '../commands/command.ts';
import type { Runtime } from '../rules/runtime.ts';
import { draw, type Line, type Screen } from './screen.ts';

export interface Presentation<Input, Output> {
  /** The inputs that are arguments, in order. The rest are options. */
  positional?: (keyof Input & string)[];
  /** The input that is given as `--file`. With it, `-` as that file or as a `text` reads stdin. */
  file?: keyof Input & string;
  /** Command lines for the help, without `crewtab`. */
  examples: string[];
  /** The result for a person. */
  text(output: Output, input: Record<string, unknown>, screen: Screen): string | Line[];
  /** A result that is printed, but exits 1. */
  failed?(output: Output): boolean;
  /** It runs where there is no team yet: `root` is then the folder given with -C. */
  teamless?: boolean;
  hidden?: boolean;
  /** It takes --watch. */
  watchable?: boolean;
}

export interface Result {
  data: unknown;
  /** Safe to print. */
  text(screen: Screen): string;
  failed: boolean;
}

export interface CliCommand {
  name: string;
  summary: string;
  shape: Record<string, z.core.$ZodType>;
  positional: string[];
  examples: string[];
  teamless: boolean;
  hidden: boolean;
  watchable: boolean;
  writes: boolean;
  execute(runtime: Runtime, input: Record<string, unknown>): Promise<Result>;
}

async function withFiles(input: Record<string, unknown>, key: string): Promise<Record<string, unknown>> {
  const { readGivenFile } = await import('./read-file.ts');
  const { file, ...rest } = input;
  return {
    ...rest,
    ...(typeof file === 'string' && { [key]: await readGivenFile(file) }),
    ...(rest.text === '-' && { text: await readGivenFile('-') }),
  };
}

async function withAttachments(input: Record<string, unknown>): Promise<Record<string, unknown>> {
  if (input.attach === undefined) return input;
  const { readAttachments } = await import('../commands/callers-files.ts');
  return { ...input, attach: await readAttachments(input.attach, process.stdin) };
}

export function cliCommand<Input, Output>(
  command: Command<Input, Output>,
  how: Presentation<Input, Output>,
): CliCommand {
  const { positional = [], examples, teamless = false, hidden = false, watchable = false } = how;
  return {
    name: command.name,
    summary: command.summary,
    shape: Object.fromEntries(
      Object.entries(command.input.shape).map(([key, schema]) => [key === how.file ? 'file' : key, schema]),
    ),
    positional,
    examples,
    teamless,
    hidden,
    watchable,
    writes: command.callers !== 'anyone',
    async execute(runtime, input): Promise<Result> {
      const given = await withAttachments(how.file ? await withFiles(input, how.file) : input);
      const data = await perform(command, runtime, given);
      return {
        data,
        text: (screen) => draw(how.text(data, input, screen), screen),
        failed: how.failed?.(data) ?? false,
      };
    },
  };
}
