// job/: runs one session's job. It may import forge/, os/ and the pure layers, and knows nothing of the team's files.
import type { HookName, Hooks } from '../forge/find-hooks.ts';
import type { Author as CommitAuthor, Project } from '../forge/project.ts';
import type { CommandsResult } from '../forge/run-commands.ts';
import type { Change, Saving } from '../forge/task-branch.ts';
import type { AgentCall, AgentEvent, AgentResult } from './agent-call.ts';
import type { Reports } from './sandbox/reports.ts';

/** The agent to run: who it is, what it is told, and its caps. */
export type Agent = Omit<
  AgentCall,
  | 'mode'
  | 'task'
  | 'root'
  | 'cwd'
  | 'checkout'
  | 'dir'
  | 'ownerEnv'
  | 'variables'
  | 'reports'
  | 'bounds'
  | 'protect'
  | 'guide'
>;

/** Whose code a project's commands may run. They get no more freedom than that author had. */
export type Author = Pick<AgentCall, 'sandbox'>;

/** What a project's own commands are allowed: the variables that they get, by name, and their time together. */
export interface Allowance {
  passEnv: string[];
  timeoutMs: number;
}

/** A file for the agent to read. `about` says whose it is. Its content is null if it has been lost. */
export interface Attachment {
  name: string;
  about: string;
  base64: string | null;
}

export interface WorkJob {
  mode: 'work';
  task: string;
  agent: Agent;
  attachments?: Attachment[];
  /** Null: the task works in a plain folder. */
  project: Project | null;
  /** The team's other projects, which the agent may read. */
  others?: Project[];
  saving: Saving;
  /** An earlier session's processes may still be alive. */
  resumed: boolean;
  setup: Allowance & { author: Author };
}

export interface ReviewJob {
  mode: 'review';
  task: string;
  agent: Agent;
  attachments?: Attachment[];
  /** Null: the work is the task's plain folder. */
  code: { project: Project; commit: string } | null;
  setup: Allowance;
}

export interface PlanJob {
  mode: 'plan';
  task: string;
  agent: Agent;
  attachments?: Attachment[];
  /** Where it starts. Null: in an empty folder. */
  project: Project | null;
  others: Project[];
  setup: Allowance;
}

export interface TriageJob {
  mode: 'triage';
  agent: Agent;
}

interface Commands extends Allowance {
  project: Project;
  commit: string;
  commands: string[];
}

export interface HookStep extends Hooks {
  /** The commit's parent, and the branch that it seems to be made on. */
  base: string;
  branch: string;
  author: CommitAuthor;
  message: string;
}

/** Its steps are `setup`, `hooks` and `commands`, in that order. */
export interface ChecksJob extends Commands {
  mode: 'checks';
  task: string;
  author: Author;
  setup: string[];
  hooks: HookStep | null;
}

/** A task's Verify commands by themselves. Each is run, whatever became of the one before. */
export interface VerifyJob extends Allowance {
  mode: 'verify';
  task: string;
  author: Author;
  /** Null: in a copy of the task's plain folder. */
  code: { project: Project; commit: string } | null;
  commands: string[];
}

/** How a hook is named among the commands that can fail. */
export const hookCommand = (hook: HookName): string => `${hook} hook`;

export type PublishJob = Commands & { mode: 'publish' };

/** Plain data that survives JSON. It names variables, and holds none of their values. */
export type Job = WorkJob | ReviewJob | PlanJob | TriageJob | ChecksJob | VerifyJob | PublishJob;

export interface SavedWork extends Change {
  /** What the agent made and the commit lacks. */
  left: { ignored: string[]; submodules: string[]; shelved: string[] };
  /** What the agent wrote in its last session to `workspace/TASK-1-progress.md` in the checkout. */
  checkpoint: string | null;
}

/** No agent was started. */
export interface Unprepared {
  kind: 'unprepared';
  /** Any task would fail in this way, so it is not this one's fault. */
  ofProject: boolean;
  reason: string;
  /** What a failed command printed. */
  output: string;
}

export interface Results {
  /** `saved` is null without a project, or if the files could not be committed yet. */
  work: (AgentResult & { kind: 'ran'; saved: SavedWork | null }) | Unprepared;
  review: AgentResult;
  plan: (AgentResult & { kind: 'ran' }) | Unprepared;
  triage: AgentResult;
  /** `hooks` is what they made of the commit, with its `patch` in base64. `hook` is the one that refused it. */
  checks:
    | (Extract<CommandsResult, { ok: true }> & { hooks?: { message: string; patch: string } })
    | (Extract<CommandsResult, { ok: false }> & { hook?: HookName });
  /** `each` is empty if the setup failed. */
  verify: { setup: CommandsResult; each: CommandsResult[] };
  publish: CommandsResult;
}

/** What the machine that runs a job lends it. None of it travels with the job. */
export interface Machine {
  /** A `command` runner's relative program is found from here. */
  root: string;
  /** A private folder for this job. */
  dir: string;
  /** The owner's environment over `.env`. */
  ownerEnv: AgentCall['ownerEnv'];
  /** What an agent must not write, and must not read. */
  protect: AgentCall['protect'];
  /** What the sandbox shows besides the job's own, and what it never shows. */
  visible: string[];
  hidden: string[];
  /** A folder for the locks by which its jobs keep out of each other's way. */
  locks: string;
  checkoutFolder(project: string, name: string): string;
  outputFolder(task: string): string;
}

export type JobEvent =
  | AgentEvent
  | { type: 'setup'; commands: string[] }
  /** The agent is about to start, on work in this state. */
  | { type: 'starting'; tree: string }
  /** Sent before the work is saved, so that a crash then does not lose what was spent. */
  | { type: 'ended'; result: AgentResult };

/** A running job's line to its supervisor. */
export interface Supervisor {
  signal: AbortSignal;
  onEvent(event: JobEvent): void;
  /** Resolves when the events so far have been heard. It is needed only where that takes time. */
  caughtUp?(): Promise<void>;
  /** On a worker: sends the work, as it is now, to the hub. */
  deliver?(): Promise<unknown>;
  /** Opens the way by which the agent's reports, such as `checkpoint` and `done`, come back. */
  openReports(): Reports;
  /** What has been said to the agent since it was last asked, which the caller must pass on. Null if nothing has. */
  takeUnread(): Promise<string | null>;
  /** What to ask of an agent that stops now. Null if it has reported. */
  reminder?(): Promise<string | null>;
}

export interface Surroundings {
  machine: Machine;
  supervisor: Supervisor;
}

/** A job that has begun, and has the variables that are its alone. */
export interface Running extends Surroundings {
  variables: Record<string, string>;
}
