import type { Effect } from '../store/write/effects.ts';

/** Where a command runs. */
export interface Runtime {
  root: string;
  /** How to run this crewtab again. */
  argv: [node: string, bin: string];
  now(): number;
  /** Tells the user of something that does not stop the command. */
  warn(text: string): void;
  /** Shows progress while a command runs. One that never returns a result gives each piece as `data` too. */
  report(text: string, data?: unknown): void;
  /** The engine's way in. */
  carryOut(effect: Effect): Promise<void>;
}
