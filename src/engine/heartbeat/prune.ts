// Frees the disk of what git does not keep: raw transcripts, and the checkouts of finished tasks.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { KEPT } from '../../job/checkout/remove.ts';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { TRANSCRIPTS } from '../../store/files/layout.ts';
import { listSessions } from '../../store/local/sessions.ts';
import { openProject } from '../../store/read/projects.ts';
import { checkoutFolder } from '../../store/read/task-work.ts';
import { anyTask, type View } from '../../store/read/view.ts';
import { messageOf } from '../../task/problem.ts';
import { isFinished } from '../../task/task.ts';
import { clearAway } from '../session/clear-away.ts';

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;

/** What a `doctor` that was interrupted leaves. Its name is never used again. */
const REHEARSED: RegExp = /^doctor-\d+-/;

function pruneTranscripts(root: string, cutoff: number): void {
  const paths = listFolder(join(root, TRANSCRIPTS)).map((name) => join(root, TRANSCRIPTS, name));
  for (const path of paths) if (path.endsWith('.jsonl') && changedAt(path) <= cutoff) rmSync(path, { force: true });
}

async function pruneCheckout(view: View, project: string, name: string, cutoff: number): Promise<void> {
  const { root } = view.team;
  const folder = checkoutFolder(root, project, name);
  if (Number(KEPT.exec(name)?.[1]) <= cutoff) return removeFolder(folder);
  if (REHEARSED.test(name) && changedAt(folder) <= cutoff) return removeFolder(folder);
  const status = view.board.statusOf(name);
  if (status === null || !isFinished({ status }) || listSessions(root).some(({ task }) => task === name)) return;
  const task = await anyTask(view, name);
  if ((task.completedAt === null ? changedAt(folder) : Date.parse(task.completedAt)) > cutoff) return;
  await clearAway(root, await openProject(view.team, project), task, null);
}

export async function prune(runtime: Runtime, view: View): Promise<void> {
  const { root, settings } = view.team;
  const cutoff = runtime.now() - settings.keep.transcripts;
  pruneTranscripts(root, cutoff);
  for (const project of Object.keys(settings.projects)) {
    const names = listFolder(checkoutFolder(root, project, ''));
    for (const name of names.filter((each) => /^TASK-\d+$/.test(each) || KEPT.test(each) || REHEARSED.test(each))) {
      await pruneCheckout(view, project, name, cutoff).catch((error: unknown) =>
        runtime.warn(`The checkout ${name} was not pruned: ${messageOf(error)}`),
      );
    }
  }
}
