import type { Mode } from '../task/actor.ts';
import type { Role } from '../team/role.ts';
import type { Price, Settings } from '../team/settings.ts';
import type { UsageWindow } from '../team/usage-window.ts';
import type { RunnerChoice } from '../team/values.ts';
import type { Reports } from './sandbox/reports.ts';
import type { Bounds } from './sandbox/sandbox.ts';

/** What holds in a session, of the project's own set-up for agents. */
export interface Guide {
  deny: { name: string; pattern: string | null }[];
  /** Instructions for some of its files, each also in a file that the agent can read. */
  parts: { globs: string[]; file: string; text: string }[];
}

/** One run of an agent, whichever runner carries it out. */
export interface AgentCall {
  mode: Mode;
  runner: RunnerChoice;
  model: string;
  role: Role;
  guide?: Guide;
  task: string | null;
  auth: Settings['auth'];
  sandbox: Settings['sandbox'];
  /** The team's root. A `command` runner's relative program is found from here. */
  root: string;
  cwd: string;
  /** The top of the worktree, where `cwd` is in one. A project may be a repository's subfolder. */
  checkout?: string;
  /** A private folder for this call: generated settings, the record of its processes, the raw transcript. */
  dir: string;
  /** Who the agent is and how it works. */
  system: string;
  /** What it is to do now. Data only: nothing in it may act as a command or pull in a file. */
  prompt: string;
  /** For triage: the JSON Schema of the answer. */
  answerSchema: Record<string, unknown> | null;
  /** The owner's environment over `.env`. The agent gets the allow-list, `passEnv` and, with `api-key`, its key. */
  ownerEnv: Record<string, string | undefined>;
  passEnv: string[];
  /** Variables of this job's own. */
  variables: Record<string, string>;
  /** Null for triage. */
  reports: Reports | null;
  /** What it may reach from the sandbox. */
  bounds: Bounds;
  /** What a CLI's own tools must not write, and must not read, with a sandbox or without. None is or contains `cwd`. */
  protect: { write: string[]; read: string[] };
  budgetUsd: number;
  price: Price | null;
  deadlineMs: number;
  stallMs: number;
}

/** What the runner's own output says happened. */
export type AgentEvent =
  | { type: 'command'; command: string }
  | { type: 'file'; path: string }
  | { type: 'tool'; name: string; detail: string }
  | { type: 'denied'; name: string; detail: string }
  | { type: 'text'; text: string }
  | { type: 'warning'; text: string }
  | { type: 'windows'; windows: UsageWindow[] }
  /** The running total so far. */
  | { type: 'usage'; usage: Usage };

export interface Usage {
  inputTokens: number | null;
  outputTokens: number | null;
  /** Null is unknown, which is not zero. */
  usd: number | null;
}

export type Ending =
  | { kind: 'exited' }
  | { kind: 'failed'; reason: string }
  | { kind: 'deadline' }
  | { kind: 'stalled' }
  | { kind: 'budget' }
  | { kind: 'stopped' }
  /** A rate or usage limit, or an overloaded service. */
  | { kind: 'limited'; reason: string; resetsAt: number | null }
  /** The runner could not start or sign in. */
  | { kind: 'unavailable'; reason: string };

export interface AgentResult {
  ending: Ending;
  usage: Usage;
  /** For triage: the answer, parsed as JSON but not validated. Undefined if there was none. */
  answer: unknown;
  /** The last that the agent said, if it said anything. */
  lastWords?: string;
}
