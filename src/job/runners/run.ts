// runners/: how each kind of agent is started, restricted and understood. run-agent.ts does what they have in common.
import type { Readable } from 'node:stream';
import type { AgentCall, AgentEvent, AgentResult, Ending } from '../agent-call.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Spent } from './usage.ts';

/** What a runner is given for one call. */
export interface Run {
  call: AgentCall;
  /** The agent's environment, before the runner adds its own. */
  env: Record<string, string>;
  /** Null if the call has none. */
  sandbox: Sandbox | null;
  /** A folder with a short path, removed when the call ends. The agent's TMPDIR is in it. */
  temp: string;
  deadlineAt: number;
  /** From when the agent is told to checkpoint. */
  warnAt: number;
  report(event: AgentEvent): void;
  /** Takes the total so far, and ends the call if that is over its budget. */
  spend(total: Spent): void;
  /** Comments, messages and edits for the agent. They are given once, so what is taken must be shown. */
  takeUnread(): Promise<string | null>;
  /** What to ask of an agent that is about to stop without a report. It is given once. */
  takeReminder(): Promise<string | null>;
  /** Ends the call now. The first reason stands. */
  end(ending: Ending): void;
  /** Runs when the call has ended, however it ended. */
  defer(cleanup: () => unknown): void;
}

export interface Exit {
  code: number | null;
  reason: string;
}

export type Finish = Pick<AgentResult, 'ending' | 'answer'>;

/** Understands one process's output. */
export interface Reader {
  read(stream: 'stdout' | 'stderr', line: string): void;
  /** Lines that are left out of the transcript. */
  isNoise?(line: string): boolean;
  /** While a command of the agent's runs, silence is no stall. */
  isBusy?(): boolean;
  /** Called once the processes are gone. The ending counts only if the agent exited by itself. */
  finish(exit: Exit): Finish;
}

export interface Launch extends Reader {
  argv: string[];
  env: Record<string, string>;
  input: string | Readable;
  /** It keeps its shell in a sandbox of its own, and cannot be put inside another. */
  isOutside?: boolean;
}

export function deadlineNotice(deadlineAt: number): string {
  const seconds = Math.max(0, Math.round((deadlineAt - Date.now()) / 1000));
  return `This session ends in ${seconds} seconds. Write your checkpoint now, or submit if the task is finished.`;
}

export function describeExit({ reason }: Exit, lastWords: string): string {
  return lastWords.trim() === '' ? reason : `${reason}: ${lastWords.trim()}`;
}

/** The end of a stream's text, for the reason of a failure. No word is cut, or half a secret would go unseen. */
export function keepEnd(kept: string, line: string): string {
  const said = line.length > 400 ? line.slice(0, 401).replace(/(^|\s)\S*$/, '') : line;
  const all = `${kept} ${said.trim()}`;
  return all.length > 600 ? all.slice(-601).replace(/^\S*/, '') : all;
}
