import * as z from 'zod/mini';
import type { Settings } from '../../team/settings.ts';
import { projectAround } from '../files/project-folder.ts';
import { readNote } from '../local/notes.ts';
import { listSessions } from '../local/sessions.ts';

/** In a team that has been moved out: its old folder, until all that was there has followed. */
export const MOVED_FROM: string = 'moved-from';

/** Why the team needs `crewtab migrate`. Until then it neither starts work nor syncs. */
export function moveWait(root: string, settings: Settings): string | null {
  const project = projectAround(root, settings);
  if (project !== null) {
    return `The team waits for crewtab migrate to move it out of the repository of its project ${project}`;
  }
  return (
    readNote(root, MOVED_FROM, z.string()) && 'The team waits for crewtab migrate to finish a move that was cut short'
  );
}

/** Why the host cannot migrate its team yet. Null if its next write will. `faulty` files cannot be committed. */
export function migrationWait(root: string, settings: Settings, faulty: string[]): string | null {
  // This release starts nothing in format 1, so any session is the old one's. A dead one counts until it is closed,
  // because its agent may still be running.
  const open = listSessions(root).map(({ agent, mode, task }) => `${agent}'s ${mode}${task ? ` on ${task}` : ''}`);
  if (open.length > 0) return `The migration to format 2 waits for crewtab 0.1 to finish ${open.join(', ')}`;
  if (faulty.length > 0) return `The migration to format 2 waits until ${faulty[0]} is mended`;
  return moveWait(root, settings);
}
