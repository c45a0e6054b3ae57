import type { Supervisor } from '../../job/job.ts';
import { peekUnread, takeUnread } from '../../rules/messages/steering.ts';
import { openView } from '../../store/read/view.ts';
import type { Supervision } from './supervision.ts';

/** In bytes. The CLIs may cut a longer notice short. */
const LONGEST_NOTICE: number = 8000;

/** Whatever is not delivered here stays unread, and comes with the refusal of `done`. */
export function deliverUnread({ runtime, session, log }: Supervision): Supervisor['takeUnread'] {
  let pointedAt: string | null = null;

  async function deliver(): Promise<string | null> {
    const view = await openView(runtime.root);
    // After its `done` an agent may read no further, so the close of its session deals with what comes then.
    const submits = session.mode === 'work' || session.mode === 'plan';
    if (submits && view.board.statusOf(session.task) !== 'in-progress') return null;
    const words = peekUnread(view, session);
    if (words === null || words === pointedAt) return null;
    log.write('Told the agent of a comment, a message or an edit');
    if (Buffer.byteLength(words) <= LONGEST_NOTICE) return takeUnread(view, session);
    pointedAt = words;
    return `More came for you than fits here. Read it now, with show ${session.task} and inbox ${session.agent}.`;
  }

  // A typo in one of the team's files must not refuse the agent's tool call.
  return () => deliver().catch(() => null);
}
