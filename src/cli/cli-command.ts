import type * as z from 'zod/mini';
import { type Command, perform } from '../commands/command.ts';
import type { Runtime } from '../rules/runtime.ts';
import { draw, type Line, type Screen } from './screen.ts';

export interface Presentation<Input, Output> {
  /** The inputs that are arguments, in order. The rest are options. */
  positional?: (keyof Input & string)[];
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

export function cliCommand<Input, Output>(
  command: Command<Input, Output>,
  how: Presentation<Input, Output>,
): CliCommand {
  const { positional = [], examples, teamless = false, hidden = false, watchable = false } = how;
  return {
    name: command.name,
    summary: command.summary,
    shape: command.input.shape,
    positional,
    examples,
    teamless,
    hidden,
    watchable,
    writes: command.callers !== 'anyone',
    async execute(runtime, input): Promise<Result> {
      const data = await perform(command, runtime, input);
      return {
        data,
        text: (screen) => draw(how.text(data, input, screen), screen),
        failed: how.failed?.(data) ?? false,
      };
    },
  };
}
