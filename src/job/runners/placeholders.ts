import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { allowedEnvironment } from '../environment.ts';

function untrackedFiles(cwd: string): string[] {
  if (!existsSync(join(cwd, '.git'))) return readdirSync(cwd, { recursive: true, encoding: 'utf8' });
  const env = allowedEnvironment(process.env, []);
  const args = ['ls-files', '-z', '--others', '--exclude-standard'];
  return spawnSync('git', args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 }).stdout.split('\0');
}

/**
 * On Linux, Claude Code's sandbox mounts over an empty read-only file at each protected name, such as `.bashrc`, and a
 * kill leaves those behind. Call this once a session's processes are gone and before its work is committed.
 */
export function removePlaceholders(cwd: string): void {
  if (!existsSync(cwd)) return;
  for (const name of [...listFolder(cwd), ...untrackedFiles(cwd)]) {
    const file = lstatSync(join(cwd, name), { throwIfNoEntry: false });
    if (file?.isFile() && file.size === 0 && (file.mode & 0o222) === 0) rmSync(join(cwd, name));
  }
}
