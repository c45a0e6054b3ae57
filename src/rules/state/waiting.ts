import { writeNote } from '../../store/local/notes.ts';
import { WAITING_AT_GATE, waitingAtGate } from './team-state.ts';

export function waitForHeartbeat(root: string, id: string): void {
  writeNote(root, WAITING_AT_GATE, [...new Set([...waitingAtGate(root), id])]);
}

export function stopWaiting(root: string, id: string): void {
  if (!waitingAtGate(root).includes(id)) return;
  writeNote(
    root,
    WAITING_AT_GATE,
    waitingAtGate(root).filter((other) => other !== id),
  );
}
