import { join } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { isLocked } from '../../os/lock.ts';
import { queuePath, SESSIONS } from '../files/layout.ts';
import type { View } from '../read/view.ts';
import { otherHost } from './host-clone.ts';

/** What the migration of a team in format 1 waits for. Null if the next write makes it. */
export async function migrationWait(view: View): Promise<string | null> {
  const machine = await otherHost(view);
  if (machine !== null) return `the host, on ${machine}, makes it: upgrade crewtab there`;
  // This release starts nothing in format 1, so any session is the old one's. Its lock tells, whatever its record says.
  const folder = join(view.team.root, SESSIONS);
  const running = listFolder(folder).filter((id) => isLocked(join(folder, id, 'lock')));
  if (running.length > 0) return `crewtab 0.1 still runs ${running.join(', ')}: let that end, or use crewtab stop`;
  const [agent] = view.board.unreadable.keys();
  return agent === undefined ? null : `${queuePath(agent)} cannot be read: see crewtab lint`;
}
