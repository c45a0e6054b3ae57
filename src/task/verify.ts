// A task's Verify commands must pass with its work. They prove something only if they fail without it.
import type { Task } from './task.ts';

export const MOST_COMMANDS: number = 20;

/** How a command ended on the base plus the change's test files. `unknown`: it could not be run there. */
const BEFORE = ['failed', 'passed', 'unknown'] as const;
export type Before = (typeof BEFORE)[number];

export interface VerifyResult {
  command: string;
  /** Null if it has not passed on the latest submission, as after an override. */
  before: Before | null;
}

/** An item of the field `verified`. */
export const verifiedItem = (command: string, before: Before): string => `${before} before: ${command}`;

export function verifyResults({ verify, verified }: Pick<Task, 'verify' | 'verified'>): VerifyResult[] {
  return verify.map((command) => ({
    command,
    before: BEFORE.find((before) => verified.includes(verifiedItem(command, before))) ?? null,
  }));
}

export const isVerified = (task: Task): boolean => verifyResults(task).every(({ before }) => before !== null);

const MEANINGS: Record<Before, string> = {
  failed: 'passes, and failed before',
  passed: 'passed already, so proves nothing',
  unknown: 'passes, but was not tried without the work',
};

export function describeResult({ command, before }: VerifyResult): string {
  return `${command}: ${before === null ? 'not run' : MEANINGS[before]}`;
}
