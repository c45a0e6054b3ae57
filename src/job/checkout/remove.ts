import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { readState } from './state.ts';
import { trackerFolder } from './tracker.ts';

/** The name of a folder that is no longer a checkout, and stays on disk for `keep` from the time in it. */
export const KEPT: RegExp = /\.kept-(\d+)$/;

/** What it holds must have been saved, unless it stays under the name with `ending`. */
export async function removeCheckout(dir: string, ending: string | null = null): Promise<void> {
  const removed = `${dir}.removed`;
  await removeFolder(removed);
  // In one step, because a half-deleted checkout would be saved as deletions.
  if (existsSync(dir)) renameSync(dir, ending === null ? removed : dir + ending);
  await Promise.all([removed, trackerFolder(dir)].map(removeFolder));
}

/** Takes these files out of a checkout that is about to be removed. */
export function keepFiles(dir: string, paths: string[], from: number): void {
  for (const path of paths.filter((each) => existsSync(join(dir, each)))) {
    const kept = resolve(`${dir}.kept-${from}`, path);
    mkdirSync(dirname(kept), { recursive: true });
    renameSync(resolve(dir, path), kept);
  }
}

/** For a folder that could not be saved. If it may hold work, it is moved aside, and never deleted. */
export function removeUnsaved(dir: string): Promise<void> {
  const mayHoldWork = listFolder(dir).length > 0 && readState(dir)?.ready !== false;
  return removeCheckout(dir, mayHoldWork ? `.aside-${Date.now()}` : null);
}

/** Safe to repeat. It fails if `to` holds anything. */
export function moveCheckout(from: string, to: string): void {
  if (existsSync(from)) renameSync(from, to);
  if (existsSync(trackerFolder(from))) renameSync(trackerFolder(from), trackerFolder(to));
}
