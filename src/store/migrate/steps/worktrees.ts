// Format 1 gave each task a worktree of the owner's repository. What one holds goes onto the task's branch.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { folderOf, gitDirOf, noteIn, worktreeGitDirs } from '../../../forge/git-folders.ts';
import { openRepository, type Repository } from '../../../forge/project.ts';
import { commitTree, gitIn, isAncestor, resolveNames } from '../../../forge/project-git.ts';
import { rebasedTree } from '../../../forge/rebase.ts';
import { readBranch } from '../../../forge/task-branch.ts';
import { listFolder } from '../../../os/files.ts';
import { realPath, removeFolder } from '../../../os/folders.ts';
import { agentIdentity } from '../../../task/actor.ts';
import type { Settings } from '../../../team/settings.ts';
import { WORKTREES } from '../../files/layout.ts';
import { projectFolder } from '../../files/project-folder.ts';
import type { Step } from '../step.ts';
import { type OldWorktree, withoutSetup } from './old-setup.ts';

async function repositoryOf(root: string, name: string, settings: Settings): Promise<Repository | null> {
  const entry = settings.projects[name];
  if (entry === undefined) return null;
  const path = projectFolder(root, entry.path);
  const open = (branch: string): Promise<Repository> => openRepository({ name, path, branch });
  const mirror = entry.github ? `crewtab/${entry.github.remote}/${entry.branch}` : entry.branch;
  return open(mirror)
    .catch(() => open(entry.branch))
    .catch(() => null);
}

async function saveWorktree(root: string, repository: Repository, worktree: OldWorktree): Promise<void> {
  const { id, dir, gitDir } = worktree;
  const git = gitIn(dir, { GIT_DIR: gitDir, GIT_WORK_TREE: dir });
  const ref = `refs/heads/crewtab/${id}`;
  rmSync(join(gitDir, 'index.lock'), { force: true });
  await git.run(['add', '--all', '--sparse']);
  const tree = await git.run(['write-tree']);
  const [head, headTree, merging, tip] = await resolveNames(git, ['HEAD', 'HEAD^{tree}', 'MERGE_HEAD', ref]);
  const commitOn = (files: string, ...parents: (string | null | undefined)[]): Promise<string> =>
    commitTree(
      git,
      files,
      parents.flatMap((parent) => parent ?? []),
      agentIdentity('crewtab'),
      'Save uncommitted work',
    );
  let commit = head && tree === headTree && !merging ? head : await commitOn(tree, head ?? tip, merging);
  if (tip && !(await isAncestor(git, tip, commit))) {
    const base = await git.run(['merge-base', tip, commit]);
    commit = await commitOn((await rebasedTree(repository, tip, { base, commit, tree })).tree, tip, commit);
  }
  commit = await withoutSetup(root, repository, worktree, commit);
  if (commit !== tip) await git.run(['update-ref', ref, commit]);
}

/** The files stay beside the checkouts: for `keep` if the branch has them, and else for good. */
async function retire(root: string, repository: Repository | null, dir: string): Promise<void> {
  const linked = gitDirOf(dir);
  if (linked === null) return;
  // The team or the project may have moved, which breaks the link but not its last part.
  const gitDir = existsSync(linked) || !repository ? linked : join(repository.common, 'worktrees', basename(linked));
  const name = basename(dir);
  const isOurs = dirname(dirname(gitDir)) === repository?.common && existsSync(join(gitDir, 'index'));
  const isSaved =
    repository !== null &&
    isOurs &&
    /^TASK-\d+$/.test(name) &&
    (await saveWorktree(root, repository, { id: name, dir, gitDir }).then(
      () => true,
      () => false,
    ));
  const named = folderOf(gitDir);
  if (named !== null && basename(named) === name) await removeFolder(gitDir);
  if (/-(checks|review)$|^publish$/.test(name)) return removeFolder(dir);
  const kept = `${dir}.${isSaved ? 'kept' : 'aside'}-${Date.now()}`;
  renameSync(dir, kept);
  rmSync(join(kept, '.git'));
}

export const worktrees: Step = {
  what: "Moved the work in worktrees onto the tasks' branches",
  edit(): void {},
  async prepare({ files: { root }, settings }): Promise<void> {
    const all = realPath(join(root, WORKTREES));
    for (const name of new Set([...Object.keys(settings.projects), ...listFolder(all).map(decodeURIComponent)])) {
      const [repository, folder] = [await repositoryOf(root, name, settings), join(all, encodeURIComponent(name))];
      for (const each of listFolder(folder)) await retire(root, repository, join(folder, each));
      if (repository === null) continue;
      for (const gitDir of worktreeGitDirs(repository.common)) {
        const dir = folderOf(gitDir) ?? '';
        const wasOurs = dir.startsWith(`${all}/`) || noteIn(gitDir, 'crewtab-branch') !== null;
        if (wasOurs && !existsSync(dir)) await removeFolder(gitDir);
      }
      const branches = ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/crewtab/TASK-*'];
      for (const branch of (await repository.git.run(branches)).split('\n').filter(Boolean)) {
        await readBranch(repository, { name: branch, workId: null, createdAt: null }, true).catch(() => null);
      }
    }
  },
};
