import * as z from 'zod/mini';
import { readNote } from './notes.ts';

export const beatNote = (agent: string): string => `heartbeats/${agent}`;

export function lastHeartbeat(root: string, agent: string): string | null {
  return readNote(root, beatNote(agent), z.string());
}
