// Some setups record where they ran: a virtualenv in its scripts, pnpm in its shims. A copy must point at itself.
import { execFile } from 'node:child_process';
import {
  chmodSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

function pathsFrom(cwd: string, program: string, args: string[]): Promise<string[]> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      if (stderr !== '' || (error !== null && typeof error.code !== 'number')) reject(error ?? new Error(stderr));
      else resolve(stdout.split('\0').filter(Boolean));
    });
  });
}

/** The files and links in `dir` that hold `name`. Null if one is a binary, in which a longer name would not fit. */
export async function holdersOf(dir: string, name: string): Promise<string[] | null> {
  const [files, links] = await Promise.all([
    pathsFrom(dir, 'find', ['.', '-type', 'f', '-exec', 'grep', '-lF', '--null', name, '{}', '+']),
    pathsFrom(dir, 'find', ['.', '-type', 'l', '-lname', `*${name}*`, '-print0']),
  ]);
  // Python makes these again.
  const isCache = (path: string): boolean => /\/__pycache__\/[^/]+\.pyc$/.test(path);
  for (const path of files.filter(isCache)) rmSync(join(dir, path));
  const texts = files.filter((path) => !isCache(path));
  return texts.some((path) => readFileSync(join(dir, path)).includes(0)) ? null : [...texts, ...links];
}

export function repoint(path: string, from: string, to: string): void {
  const stats = lstatSync(path);
  const old = stats.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, 'latin1');
  // Not in place: it may be read-only, or one of several hard links.
  rmSync(path);
  if (stats.isSymbolicLink()) {
    symlinkSync(old.replaceAll(from, to), path);
    return;
  }
  writeFileSync(path, old.replaceAll(from, to), 'latin1');
  chmodSync(path, stats.mode);
  utimesSync(path, stats.atime, stats.mtime);
}
