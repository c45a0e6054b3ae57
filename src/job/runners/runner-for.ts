import type { RunnerChoice } from '../../team/values.ts';
import { acpRunner } from './acp/runner.ts';
import { claudeCode } from './claude-code/runner.ts';
import { codex } from './codex/runner.ts';
import { commandRunner } from './command/runner.ts';
import { gemini } from './gemini/runner.ts';
import { opencode } from './opencode/runner.ts';
import type { Runner } from './runner.ts';

export const NAMED_RUNNERS: Record<Extract<RunnerChoice, string>, Runner> = {
  'claude-code': claudeCode,
  codex,
  gemini,
  opencode,
};

export function runnerFor(choice: RunnerChoice): Runner {
  if (typeof choice === 'string') return NAMED_RUNNERS[choice];
  return 'acp' in choice ? acpRunner(choice.acp) : commandRunner(choice.command);
}
