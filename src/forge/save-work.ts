import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../os/files.ts';
import { type Author, commitTree, gitIn, isAncestor, mergeTrees, resolveNames } from './project-git.ts';
import { mergeHeads, stageWork } from './stage-work.ts';
import { clearLocks, requireWorktree, type Worktree } from './worktree-links.ts';

export interface SavedWork {
  commit: string;
  tree: string;
  /** Submodules with uncommitted changes, which no commit of this repository can hold. They stay in the worktree. */
  unsaved: string[];
}

/** What an unfinished operation leaves in the git folder, and the command that forgets it and keeps the files. */
const QUIT = {
  MERGE_HEAD: ['merge', '--quit'],
  'rebase-apply/applying': ['am', '--quit'],
  'rebase-apply': ['rebase', '--quit'],
  'rebase-merge': ['rebase', '--quit'],
  CHERRY_PICK_HEAD: ['cherry-pick', '--quit'],
  REVERT_HEAD: ['revert', '--quit'],
  sequencer: ['cherry-pick', '--quit'],
  BISECT_START: ['bisect', 'reset', 'HEAD'],
};

async function dirtySubmodules({ dir }: Worktree, submodules: string[]): Promise<string[]> {
  const changes = await Promise.all(
    submodules.map((path) => gitIn(join(dir, path)).attempt(['status', '--porcelain'])),
  );
  return submodules.filter((_, index) => changes[index]?.stdout !== '');
}

/**
 * Commits all that is in the worktree on `branch`, and leaves the worktree clean and on that branch, wherever the
 * agent had taken it. No process of the task may be alive.
 */
export async function saveWork(dir: string, branch: string, author: Author, message: string): Promise<SavedWork> {
  const worktree = requireWorktree(dir);
  const { git, gitDir } = worktree;
  const ref = `refs/heads/${branch}`;
  clearLocks(gitDir, branch);
  const [staged, [head, headTree, tip, picking], current] = await Promise.all([
    stageWork(worktree),
    resolveNames(git, ['HEAD', 'HEAD^{tree}', ref, 'REBASE_HEAD']),
    git.attempt(['symbolic-ref', '--quiet', 'HEAD']),
  ]);
  let { tree } = staged;
  const unsaved = await dirtySubmodules(worktree, staged.submodules);

  // The files of a stopped rebase hold the commit that it was applying. As a parent, that one is not merged in twice.
  const rebasing = listFolder(gitDir).some((name) => name.startsWith('rebase-'));
  const parents = [head ?? tip, ...mergeHeads(gitDir), rebasing ? picking : null].flatMap((parent) => parent ?? []);
  const unchanged = head && tree === headTree && parents.length === 1;
  let commit = unchanged ? head : await commitTree(git, tree, parents, author, message);

  if (tip && !parents.includes(tip) && !(await isAncestor(git, tip, commit))) {
    // The branch has work that these files lack. Both are kept, with markers where they disagree.
    const files = commit;
    tree = (await mergeTrees(git, tip, files)).tree;
    commit = (await isAncestor(git, files, tip)) ? tip : await commitTree(git, tree, [tip, files], author, message);
    await git.run(['update-ref', '--no-deref', 'HEAD', files]);
    await git.run(['read-tree', '--reset', '-u', commit]);
  }
  if (commit !== tip) await git.run(['update-ref', '-m', 'crewtab: save work', ref, commit, tip ?? '']);
  if (current.stdout.trim() !== ref) await git.run(['symbolic-ref', 'HEAD', ref]);
  for (const [sign, quit] of Object.entries(QUIT)) if (existsSync(join(gitDir, sign))) await git.attempt(quit);
  return { commit, tree, unsaved };
}

/** The tree of the files as they are now, uncommitted ones included. Neither the index nor any branch changes. */
export async function treeOf(dir: string): Promise<string> {
  const worktree = requireWorktree(dir);
  const index = join(worktree.gitDir, 'index');
  const copy = `${index}.${crypto.randomUUID()}`;
  try {
    // git trusts a file's unchanged time only if the index is younger, so the copy must be no younger than the index.
    const written = Math.floor(statSync(index).mtimeMs / 1000);
    copyFileSync(index, copy);
    utimesSync(copy, written, written);
    const git = gitIn(worktree.dir, { GIT_DIR: worktree.gitDir, GIT_WORK_TREE: worktree.dir, GIT_INDEX_FILE: copy });
    return (await stageWork({ ...worktree, git })).tree;
  } finally {
    rmSync(copy, { force: true });
  }
}
