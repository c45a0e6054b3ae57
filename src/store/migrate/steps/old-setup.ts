// Format 1 took what `setup` made for the agent's work. It did note when setup ended, and no program can set a file's
// ctime: so a file that has not changed since then, and was no work before, is setup's.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { forkPoint, movesOf } from '../../../forge/fork-point.ts';
import type { Repository } from '../../../forge/project.ts';
import { commitTree, differencesBetween, nulSeparated, pathsBetween } from '../../../forge/project-git.ts';
import { entryAt } from '../../../job/checkout/find-work.ts';
import { agentIdentity } from '../../../task/actor.ts';
import { RUN } from '../../files/layout.ts';
import { readJson } from '../../local/notes.ts';

export interface OldWorktree {
  id: string;
  dir: string;
  gitDir: string;
}

/** `commit` has the worktree's files. Returns it, or a child in which setup's files are as on the base. */
export async function withoutSetup(
  root: string,
  repository: Repository,
  { id, dir, gitDir }: OldWorktree,
  commit: string,
): Promise<string> {
  const { git } = repository;
  const name = `crewtab/${id}`;
  const note = join(root, RUN, 'setup', `${id}.json`);
  // The note holds the time at which the worktree was made. In a copy of the team, no time says anything.
  if (readJson(note, z.number()) !== statSync(join(dir, '.git')).mtimeMs) return commit;
  const ended = statSync(note).mtimeMs;
  const moves = await movesOf(git, name);
  // Setup may have run late, or again, when an earlier session had left work on the branch.
  const before = (moves.findLast(({ at }) => at + 1 <= ended / 1000) ?? moves[0])?.commit;
  if (before === undefined) return commit;
  const earlierWork = new Set(await pathsBetween(git, await forkPoint(repository, name, before), before));
  const base = await forkPoint(repository, name, commit);
  // `crewtab migrate` copies the note, which keeps its time to the millisecond.
  const undone = (await differencesBetween(git, base, commit))
    .filter(({ path }) => !earlierWork.has(path) && (entryAt(dir, path)?.ctimeMs ?? Infinity) < ended + 1)
    .filter(({ path }) => !entryAt(dir, path)?.isDirectory())
    .map(({ path, modes: [mode], objects: [object] }) => `${mode} ${object}\t${path}`);
  if (undone.length === 0) return commit;
  const env = { GIT_INDEX_FILE: join(gitDir, `index.${crypto.randomUUID()}`) };
  await git.run(['-c', 'core.sparseCheckout=false', 'read-tree', commit], { env });
  await git.run(['update-index', '-z', '--index-info'], { env, input: nulSeparated(undone) });
  const tree = await git.run(['write-tree'], { env });
  return commitTree(git, tree, [commit], agentIdentity('crewtab'), 'Take out what setup made');
}
