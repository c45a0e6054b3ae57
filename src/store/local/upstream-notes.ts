// How each project's branch last stood with its upstream.
import * as z from 'zod/mini';
import { readNote, writeNote } from './notes.ts';

const standing = z.object({
  /** A merge has not been pushed yet. */
  owesPush: z.boolean(),
  trouble: z.nullable(z.object({ key: z.string(), text: z.string(), action: z.string() })),
});
export type Standing = z.infer<typeof standing>;

const noteOf = (project: string): string => `upstream/${encodeURIComponent(project)}`;

export function readStanding(root: string, project: string): Standing {
  return readNote(root, noteOf(project), standing) ?? { owesPush: false, trouble: null };
}

export function updateStanding(root: string, project: string, changes: Partial<Standing>): void {
  const next = { ...readStanding(root, project), ...changes };
  writeNote(root, noteOf(project), next.owesPush || next.trouble ? next : null);
}
