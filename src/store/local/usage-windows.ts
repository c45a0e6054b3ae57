// The subscription's usage windows, as this machine's calls last saw them. Each call reports them afresh.
import * as z from 'zod/mini';
import { type RunnerWindow, type UsageWindow, usageWindow } from '../../team/usage-window.ts';
import { readNote, writeNote } from './notes.ts';

const NOTE: string = 'usage-windows';
const windows = z.array(z.extend(usageWindow, { runner: z.string() }));

export const readWindows = (root: string): RunnerWindow[] => readNote(root, NOTE, windows) ?? [];

export function noteWindows(root: string, runner: string, seen: UsageWindow[]): void {
  const fresh = seen.filter((window) => usageWindow.safeParse(window).success).map((window) => ({ runner, ...window }));
  const kept = readWindows(root).filter(
    (old) => old.runner !== runner || !fresh.some(({ minutes }) => minutes === old.minutes),
  );
  writeNote(
    root,
    NOTE,
    [...kept, ...fresh].sort((a, b) => a.runner.localeCompare(b.runner) || a.minutes - b.minutes),
  );
}

export const forgetWindows = (root: string): void => writeNote(root, NOTE, null);
