import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const DEEPEST: number = 3;

/**
 * On Linux, Claude Code's sandbox mounts over an empty read-only file at each protected name, such as `.bashrc`, and a
 * kill leaves those behind. Call this once a session's processes are gone and before its work is committed.
 */
export function removePlaceholders(folder: string, depth: number = 1): void {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const file = entry.isFile() ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    if (file?.size === 0 && (file.mode & 0o222) === 0) rmSync(path);
    // The protected names that do not exist yet are at the top, and in the folders of tools.
    const mayHoldSome = depth === 1 ? /^\.(claude|vscode|idea|git)$/.test(entry.name) : entry.name !== 'objects';
    if (entry.isDirectory() && mayHoldSome && depth < DEEPEST) removePlaceholders(path, depth + 1);
  }
}
