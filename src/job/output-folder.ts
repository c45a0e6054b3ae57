// A task with no project works in a plain folder, whose files are committed with the team's.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { tryGit } from '../os/git.ts';
import { isGenerated } from '../task/file-kinds.ts';
import { type Excess, excessOf, LARGEST_FILE } from '../task/work-limits.ts';

const NOT_OUTPUT: string[] = ['.git', 'node_modules'];

export function outputFiles(folder: string, within: string = ''): string[] {
  if (!lstatSync(join(folder, within), { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(join(folder, within), { withFileTypes: true })
    .filter(({ name }) => !NOT_OUTPUT.includes(name))
    .flatMap((entry) => {
      const path = join(within, entry.name);
      return entry.isDirectory() ? outputFiles(folder, path) : entry.isFile() ? [path] : [];
    })
    .sort();
}

/** Stands for the folder's content as a tree hash does for a checkout's. */
export function fingerprint(folder: string): string {
  const hash = createHash('sha1');
  for (const path of outputFiles(folder)) {
    const { size, mtimeMs } = lstatSync(join(folder, path));
    hash.update(`${path}\0${size}\0`).update(size > LARGEST_FILE ? String(mtimeMs) : readFileSync(join(folder, path)));
  }
  return hash.digest('hex');
}

export interface Output {
  /** Changed files to commit, from the team's root. */
  commit: string[];
  /** Files that stay on disk only, each with the reason. */
  leftOut: string[];
}

/** The files that git has or would take, from the folder, with generated ones last. */
export async function keptOutput(root: string, folder: string): Promise<{ path: string; bytes: number }[]> {
  const flags = ['-z', '--cached', '--others', '--exclude-standard', '--exclude=node_modules'];
  const { stdout } = await tryGit(root, ['ls-files', ...flags, '--', `:(literal)${folder}`]);
  const files = stdout
    .split('\0')
    .sort()
    .flatMap((path) => {
      const stats = path === '' ? undefined : lstatSync(join(root, path), { throwIfNoEntry: false });
      return stats ? [{ path: relative(folder, path), bytes: stats.size }] : [];
    });
  return files.sort((a, b) => Number(isGenerated(a.path)) - Number(isGenerated(b.path)));
}

/** Whether the folder holds more than a task may commit. One large file is only left out. */
export async function outputExcess(root: string, folder: string): Promise<Excess | null> {
  const files = (await keptOutput(root, folder)).filter(({ bytes }) => bytes <= LARGEST_FILE);
  return excessOf(files.map((file) => ({ ...file, isNew: true })));
}

export async function changedOutput(root: string, folder: string, redact: (text: string) => string): Promise<Output> {
  const excess = await outputExcess(root, folder);
  if (excess !== null) return { commit: [], leftOut: [`${folder} (${excess.headline})`] };
  const flags = ['-z', '--modified', '--others', '--exclude-standard', '--exclude=node_modules'];
  const { stdout } = await tryGit(root, ['ls-files', ...flags, '--', `:(literal)${folder}`]);
  const output: Output = { commit: [], leftOut: [] };
  for (const path of new Set(stdout.split('\0').filter(Boolean))) {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    const text = stats?.isFile() && stats.size <= LARGEST_FILE ? readFileSync(join(root, path), 'utf8') : '';
    if (stats?.isDirectory()) output.leftOut.push(`${path} (a git repository of its own)`);
    else if ((stats?.size ?? 0) > LARGEST_FILE) output.leftOut.push(`${path} (over 5 MB)`);
    else if (redact(text) !== text || redact(path) !== path) output.leftOut.push(`${path} (holds a secret)`);
    else output.commit.push(path);
  }
  return output;
}

/** What the team's own .gitignore keeps out of its commits, from the folder. */
export async function ignoredOutput(root: string, folder: string): Promise<string[]> {
  const flags = ['-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const { stdout } = await tryGit(root, ['ls-files', ...flags, '--', `:(literal)${folder}`]);
  return stdout.split('\0').flatMap((path) => (path ? relative(folder, path) || '.' : []));
}
