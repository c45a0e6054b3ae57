// Takes archived tasks' logs, checkpoints and reviews out of the tree, where each would slow every commit.
import { git } from '../../os/git.ts';
import { type ArchivedFile, archiveFiles, taskOfFile } from '../../store/git/archived-files.ts';
import { uncommittedPaths } from '../../store/git/repository.ts';
import { ARCHIVING, CHANGE_TRAILER } from '../../store/git/trailers.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { change } from '../change.ts';
import type { Context } from '../command.ts';

/** git matches each path of a commit against each of its index, and the team's lock is held meanwhile. */
const FILES_AT_ONCE: number = 1000;
const PATHSPECS: string[] = ['logs/*/*.log', 'workspace/TASK-*.md'].map((glob) => `:(glob)${glob}`);

/** Plain files of archived tasks that are still in git's index. */
export async function filesLeftBehind({ team, board }: View): Promise<ArchivedFile[]> {
  // Another clone's crewtab may look for them in the tree, until the team is migrated.
  if (team.settings.format === undefined || board.archives.length === 0) return [];
  const isArchived = (id: string | null): boolean =>
    id !== null && !board.byId.has(id) && !board.unusable.has(id) && board.archiveOf(id) !== null;
  const index = await git(team.root, ['ls-files', '--stage', '-z', '--', ...PATHSPECS]);
  return [...index.matchAll(/(?<=^|\0)100\d+ (\w+) 0\t([^\0]+)/g)].flatMap(([, blob = '', path = '']) =>
    isArchived(taskOfFile(path)) ? [{ path, blob }] : [],
  );
}

/** For the next commit, and returns how many. A file stays unless history has it exactly as it is on the disk. */
export async function takeFilesOut(tx: Transaction): Promise<number> {
  const left = await filesLeftBehind(tx);
  if (left.length === 0) return 0;
  const edited = new Set(await uncommittedPaths(tx.repository, PATHSPECS));
  const taken: ArchivedFile[] = [];
  for (const file of left) {
    if (taken.length === FILES_AT_ONCE) break;
    if (!edited.has(file.path) && tx.files.read(file.path) !== null && tx.files.isWritable(file.path)) taken.push(file);
  }
  archiveFiles(tx.files, taken);
  return taken.length;
}

/** What one commit could not take, what another clone added, and what format 1 left. Returns the commits' messages. */
export async function takeRestOut(context: Context): Promise<string[]> {
  const made: string[] = [];
  for (let taken = FILES_AT_ONCE; taken === FILES_AT_ONCE; ) {
    taken = await change(context, async (tx) => {
      const count = await takeFilesOut(tx);
      const what = `${count} ${count === 1 ? 'file' : 'files'} of archived tasks: archived`;
      await tx.commit({ actor: context.actor, what, trailers: [[CHANGE_TRAILER, ARCHIVING]] });
      made.push(...tx.made);
      return count;
    });
  }
  return made;
}
