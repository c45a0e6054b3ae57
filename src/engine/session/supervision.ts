import type { Runtime } from '../../rules/runtime.ts';
import type { LiveLog } from '../../store/local/session-log.ts';
import type { Session } from '../../store/local/sessions.ts';
import type { Transaction } from '../../store/write/transaction.ts';

/** What every step of a running session needs. */
export interface Supervision<Kind extends Session = Session> {
  runtime: Runtime;
  session: Kind;
  log: LiveLog;
  signal: AbortSignal;
}

/** A session's last step, which its supervisor takes under the team's lock. */
export type Close = (tx: Transaction) => Promise<void>;
