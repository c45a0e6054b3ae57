import * as z from 'zod/mini';
import { writeNote } from '../../store/local/notes.ts';

export const askedSchema = z.object({ choice: z.nullable(z.string()), unread: z.nullable(z.string()) });

export const noteOf = (agent: string): string => `triage-asked/${agent}`;

/** For whoever closes the call, which after a crash is another process. */
export function noteAsked(root: string, agent: string, asked: z.infer<typeof askedSchema>): void {
  writeNote(root, noteOf(agent), asked);
}
