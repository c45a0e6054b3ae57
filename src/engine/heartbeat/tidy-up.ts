import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { archivable, archiveFinished } from '../../commands/files/archive.ts';
import { filesLeftBehind, takeRestOut } from '../../commands/files/archive-files.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { readStanding } from '../../store/local/upstream-notes.ts';
import { openProject } from '../../store/read/projects.ts';
import { openView, type View } from '../../store/read/view.ts';
import { crewtabFor } from '../../task/actor.ts';
import { messageOf } from '../../task/problem.ts';
import { DAY } from '../../task/time.ts';
import { prune } from './prune.ts';

/** Tries again where a push is owed or an upstream gave trouble, so that an alert ends when its cause does. */
async function retryUpstreams({ root }: Runtime, recent?: View): Promise<void> {
  const { team } = recent ?? (await openView(root));
  for (const name of Object.keys(team.settings.projects)) {
    const { owesPush, trouble } = readStanding(root, name);
    if (owesPush || trouble)
      await (await import('../session/keep-level.ts')).keepLevel(team, await openProject(team, name));
  }
}

async function tidy(runtime: Runtime, recent?: View): Promise<string[]> {
  const now = runtime.now();
  const isDue = (note: string): boolean => Math.abs(now - (readNote(runtime.root, note, z.number()) ?? 0)) >= DAY;
  const [mayPrune, mayArchive] = [isDue('pruned'), isDue('archived')];
  if (!mayPrune && !mayArchive) return [];
  // Pruning deletes, so it looks again.
  const view = recent && !mayPrune ? recent : await openView(runtime.root);
  const { keep, manager } = view.team.settings;
  if (mayPrune) {
    writeNote(runtime.root, 'pruned', now);
    await prune(runtime, view);
  }
  // The age of a task with no date takes a look into git, so it waits for the daily round.
  const mayBeOld = archivable(view).some(({ completedAt }) =>
    completedAt === null ? mayPrune : Date.parse(completedAt) <= now - keep.finished_tasks,
  );
  const context = { ...runtime, actor: crewtabFor(manager) };
  if (!mayArchive || !mayBeOld) return mayPrune && (await filesLeftBehind(view)).length > 0 ? takeRestOut(context) : [];
  writeNote(runtime.root, 'archived', now);
  const made = await change(runtime, async (tx) => {
    await archiveFinished(context, tx, keep.finished_tasks);
    return tx.made;
  });
  return [...made, ...(await takeRestOut(context))];
}

/**
 * Archives and prunes by age, each at most once a day, and returns the messages of its commits. It is for the
 * manager's heartbeat, outside the team's lock, and a failure is only a warning.
 */
export async function tidyUp(runtime: Runtime, recent?: View): Promise<string[]> {
  await retryUpstreams(runtime, recent).catch((error: unknown) => runtime.warn(messageOf(error)));
  return tidy(runtime, recent).catch((error: unknown) => {
    runtime.warn(`Old tasks and files were not cleared away: ${messageOf(error)}`);
    return [];
  });
}
