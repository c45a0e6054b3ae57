// job/shared-setup/: runs a project's setup once, on its own branch, and gives each checkout a copy of what that made.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** By path from the checkout's top: what each file holds, or null for a folder. */
export type Listing = Map<string, string | null>;

function contentOf(path: string): string | null {
  const stats = lstatSync(path);
  if (stats.isDirectory()) return null;
  const content = stats.isFile() ? readFileSync(path) : stats.isSymbolicLink() ? readlinkSync(path) : '';
  return `${stats.mode} ${createHash('sha1').update(content).digest('hex')}`;
}

const entriesIn = (top: string, folder: string): string[] =>
  readdirSync(join(top, folder))
    .filter((name) => name !== '.git')
    .map((name) => join(folder, name));

/** Not git's view, which stops at a submodule and leaves out what is ignored, and the hooks that a setup installs. */
export function listFiles(top: string): Listing {
  const listing: Listing = new Map();
  const paths = [...entriesIn(top, ''), '.git/hooks'];
  for (const path of paths) {
    const content = contentOf(join(top, path));
    listing.set(path, content);
    if (content === null) paths.push(...entriesIn(top, path));
  }
  return listing;
}

/** A copy leaves git's config behind. The gate finds the hooks in `.husky` and `.githooks` without it. */
const MOVES_HOOKS: RegExp = /^\s*hookspath\s*=(?!.*\.(husky|githooks)\b)/im;

/** The topmost paths that are new. Null if an old one has changed, since a copy of that would undo a task's work. */
export function madeSince(top: string, before: Listing): string[] | null {
  if (MOVES_HOOKS.test(readFileSync(join(top, '.git/config'), 'utf8'))) return null;
  for (const [path, content] of before) {
    if (!lstatSync(join(top, path), { throwIfNoEntry: false }) || contentOf(join(top, path)) !== content) return null;
  }
  const folders = ['', ...[...before].flatMap(([path, content]) => (content === null ? [path] : []))];
  return folders.flatMap((folder) => entriesIn(top, folder)).filter((path) => !before.has(path));
}
