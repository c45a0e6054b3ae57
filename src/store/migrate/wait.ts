import { listSessions } from '../local/sessions.ts';

/** Why the host cannot migrate its team yet. Null if its next write will. `faulty` files cannot be committed. */
export function migrationWait(root: string, faulty: string[]): string | null {
  // This release starts nothing in format 1, so any session is the old one's. A dead one counts until it is closed,
  // because its agent may still be running.
  const open = listSessions(root).map(({ agent, mode, task }) => `${agent}'s ${mode}${task ? ` on ${task}` : ''}`);
  if (open.length > 0) return `The migration to format 2 waits for crewtab 0.1 to finish ${open.join(', ')}`;
  return faulty.length === 0 ? null : `The migration to format 2 waits until ${faulty[0]} is mended`;
}
