import type { RunnerChoice } from '../../team/values.ts';
import { claudeCode } from './claude-code/runner.ts';
import { codex } from './codex/runner.ts';
import { commandRunner } from './command/runner.ts';
import type { Runner } from './runner.ts';

export const NAMED_RUNNERS: Record<Extract<RunnerChoice, string>, Runner> = { 'claude-code': claudeCode, codex };

export function runnerFor(choice: RunnerChoice): Runner {
  return typeof choice === 'string' ? NAMED_RUNNERS[choice] : commandRunner(choice.command);
}
