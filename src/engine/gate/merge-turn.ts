// One pass at a time may move a project's branch, or no batch would be on top of the branch by the time it had passed.
import { join } from 'node:path';
import { takeTurn } from '../../job/sandbox/slot.ts';
import { type Lock, tryLock } from '../../os/lock.ts';
import { RUN } from '../../store/files/layout.ts';

export interface MergeTurn {
  isHeld(): boolean;
  /** False if another pass has it. */
  take(): boolean;
  /** Returns without it if the pass is stopped. */
  wait(signal: AbortSignal): Promise<void>;
  release(): void;
}

export function mergeTurn(root: string, project: string): MergeTurn {
  const folder = join(root, RUN, 'checks', encodeURIComponent(project));
  let lock: Lock | null = null;
  return {
    isHeld: () => lock !== null,
    take(): boolean {
      lock ??= tryLock(join(folder, 'merge.turn'));
      return lock !== null;
    },
    async wait(signal): Promise<void> {
      lock ??= await takeTurn(folder, 'merge', signal);
    },
    release: () => lock?.release(),
  };
}
