// Answers for the supervisor, so that a job on a worker has the same one as a job on this machine.
import type { Supervisor } from '../../job/job.ts';
import type { FromAgent, Reports } from '../../job/sandbox/reports.ts';
import { CAUGHT_UP, EVENT, FROM_AGENT, REMINDER, SETTLED, TO_AGENT, UNREAD } from '../../job/worker/methods.ts';
import type { Peer } from '../../job/worker/peer.ts';

/** Returns a function that ends the commands which a lost agent has left open, and waits for them. */
export function lendSupervisor(peer: Peer, supervisor: Supervisor): () => Promise<void> {
  const lines = new Map<number, (message: FromAgent) => void>();
  let reports: Reports | undefined;

  peer.answer(EVENT, (event) => {
    supervisor.onEvent(event);
    return null;
  });
  peer.answer(CAUGHT_UP, () => null);
  peer.answer(UNREAD, () => supervisor.takeUnread());
  peer.answer(REMINDER, () => supervisor.reminder?.() ?? null);
  peer.answer(FROM_AGENT, ({ line, message }) => {
    reports ??= supervisor.openReports();
    const say = lines.get(line) ?? reports.open((reply) => peer.tell(TO_AGENT, { line, message: reply }));
    if (message.type === 'closed') lines.delete(line);
    else lines.set(line, say);
    say(message);
    return null;
  });

  async function settle(): Promise<void> {
    for (const say of lines.values()) say({ type: 'closed' });
    await reports?.settled();
  }
  peer.answer(SETTLED, () => settle().then(() => null));
  return settle;
}
