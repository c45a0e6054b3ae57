// Frees the disk of what git does not keep: raw transcripts, and worktrees whose work is merged.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { removeMergedWorktree } from '../../forge/worktree.ts';
import { listFolder } from '../../os/files.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { TRANSCRIPTS } from '../../store/files/layout.ts';
import { listSessions } from '../../store/local/sessions.ts';
import { openProject, taskBranch, worktreeFolder } from '../../store/read/projects.ts';
import { anyTask, type View } from '../../store/read/view.ts';
import { messageOf } from '../../task/problem.ts';
import { isFinished } from '../../task/task.ts';

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;

function pruneTranscripts(root: string, cutoff: number): void {
  const paths = listFolder(join(root, TRANSCRIPTS)).map((name) => join(root, TRANSCRIPTS, name));
  for (const path of paths) if (path.endsWith('.jsonl') && changedAt(path) <= cutoff) rmSync(path, { force: true });
}

async function pruneWorktree(view: View, project: string, id: string, cutoff: number): Promise<void> {
  const { root } = view.team;
  // An open task's worktree can have nothing unmerged in it, and still be about to be used.
  const status = view.board.statusOf(id);
  if (status === null || !isFinished({ status }) || listSessions(root).some(({ task }) => task === id)) return;
  const folder = worktreeFolder(root, project, id);
  const { completedAt } = await anyTask(view, id);
  if ((completedAt === null ? changedAt(folder) : Date.parse(completedAt)) > cutoff) return;
  await removeMergedWorktree(await openProject(view.team, project), folder, taskBranch(id));
}

export async function prune(runtime: Runtime, view: View): Promise<void> {
  const { root, settings } = view.team;
  const cutoff = runtime.now() - settings.keep.transcripts;
  pruneTranscripts(root, cutoff);
  for (const project of Object.keys(settings.projects)) {
    for (const id of listFolder(worktreeFolder(root, project, '')).filter((name) => /^TASK-\d+$/.test(name))) {
      await pruneWorktree(view, project, id, cutoff).catch((error: unknown) =>
        runtime.warn(`The worktree of ${id} was not pruned: ${messageOf(error)}`),
      );
    }
  }
}
