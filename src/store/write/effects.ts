import type { OpenSession, Session } from '../local/sessions.ts';
import type { TeamSettings } from '../read/last-settings.ts';

/** What must happen after a commit. The engine does it once the lock is free, because a transaction may run twice. */
export type Effect =
  /** Sends the notices and alerts that are due to Slack. */
  | { kind: 'post'; team: TeamSettings }
  /** Gives a claimed session its supervisor. */
  | { kind: 'launch'; open: OpenSession }
  /** Takes this task through the gate now, if the plan allows it. */
  | { kind: 'start-gate'; task: string }
  /** Takes this task's pull request out of GitHub's merge queue, and closes it if the task was cancelled. */
  | { kind: 'withdraw-pull'; task: string }
  /** Waits until these sessions, which were told to stop, have ended and their work is saved. */
  | { kind: 'close'; sessions: Session[] };
