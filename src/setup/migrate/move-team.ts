// The new folder is built aside, and becomes the team by one rename. Before that nothing has changed.
import { mkdirSync, renameSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { waitForLock } from '../../os/lock.ts';
import { Draft } from '../../store/files/draft.ts';
import { RUN } from '../../store/files/layout.ts';
import { projectAround } from '../../store/files/project-folder.ts';
import { undoUnfinishedAdvance } from '../../store/git/advance.ts';
import { recoverWrite } from '../../store/git/journal.ts';
import { writePointer } from '../../store/git/pointer.ts';
import { locateRepository, requireHomeBranch } from '../../store/git/repository.ts';
import { ignoreLocalFiles, readNote, writeNote } from '../../store/local/notes.ts';
import { listSessions } from '../../store/local/sessions.ts';
import { MOVED_FROM } from '../../store/migrate/wait.ts';
import { openTeam, type Team } from '../../store/read/team.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { transact } from '../../store/write/transact.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { besideCode, repositoryAround, requireFreeFolder } from '../code-repository.ts';
import { copyTeam } from './copy-team.ts';
import { moveCrontab, movedCrontab, moveWorktrees, removeOldFiles } from './leave-code.ts';

export interface Migrated {
  root: string;
  /** Null if the team had no need to move. */
  move: {
    from: string;
    /** Whether its heartbeats were in the crontab. */
    crontab: boolean;
    /** What git said, if it would not commit the removal of the old files. */
    uncommitted: string | null;
    /** The agents whose `watch` commands now run in another folder. */
    watchers: string[];
  } | null;
  /** Why the team is still in format 1. */
  waiting: string | null;
}

const readTeam = (root: string): Promise<Team> => openTeam(new Draft(root));
const onTheHost = (machine: string): string => `The team is migrated by its host, on ${machine}`;

async function requireMovable({ root }: Team, to: string): Promise<void> {
  const host = await otherHost({ files: new Draft(root) });
  if (host !== null) throw new Refusal(onTheHost(host), ['Run crewtab migrate there.']);
  if (listSessions(root).length > 0) {
    throw new Refusal('The team cannot move while it has sessions open', [
      'Let them end, or end them with crewtab stop. A heartbeat closes one that has died.',
    ]);
  }
  const help = ['Name another folder for the team: crewtab migrate DIR'];
  if (listFolder(to).length > 0) throw new Refusal(`${to} is there already, and is not empty`, help);
  await requireFreeFolder(to, 'crewtab migrate DIR');
  mkdirSync(dirname(to), { recursive: true });
  if (statSync(dirname(to)).dev !== statSync(root).dev) throw new Refusal(`${to} is on another disk`, help);
}

async function moveOut(root: string, to: string, argv: [string, string]): Promise<Migrated['move']> {
  ignoreLocalFiles(root);
  const lock = await waitForLock(join(root, RUN, 'team.lock'), MINUTE);
  if (lock === null) throw new Refusal("Another crewtab command holds the team's lock", ['Try again later.']);
  const draft = join(dirname(to), `.${basename(to)}.crewtab-draft`);
  try {
    const repository = await locateRepository(root);
    await recoverWrite(repository);
    await requireHomeBranch(repository);
    await undoUnfinishedAdvance(repository);
    const team = await readTeam(root);
    await requireMovable(team, to);
    // A crontab that cannot be rewritten is refused now, and not halfway.
    await movedCrontab(root, { ...team, root: to }, argv);
    await removeFolder(draft);
    mkdirSync(draft);
    await copyTeam(team, repository, draft, to);
    await writePointer(root, 'moved', to);
    await writePointer(root, 'team', to);
    renameSync(draft, to);
    // Still under the old lock, or a command that waits for it would write to files that are about to go.
    return await finishMove(to, argv);
  } finally {
    lock.release();
    await removeFolder(draft);
  }
}

async function finishMove(root: string, argv: [string, string]): Promise<Migrated['move']> {
  const from = readNote(root, MOVED_FROM, z.string());
  if (from === null) return null;
  const team = await readTeam(root);
  // git removes a folder with its last file.
  mkdirSync(from, { recursive: true });
  await moveWorktrees(from, root);
  const crontab = await moveCrontab(from, team, argv);
  const uncommitted = await removeOldFiles(from, team);
  writeNote(root, MOVED_FROM, null);
  const watchers = [...team.roles.values()].filter(({ watch }) => watch.length > 0).map(({ name }) => name);
  return { from, crontab, uncommitted, watchers };
}

export async function migrateTeam(from: string, wanted: string | null, argv: [string, string]): Promise<Migrated> {
  const mustMove = projectAround(from, (await readTeam(from)).settings) !== null;
  const root = mustMove ? (wanted ?? besideCode((await repositoryAround(from)) ?? from)) : from;
  const move = await (mustMove ? moveOut(from, root, argv) : finishMove(root, argv));
  const waiting = await transact(root, async (tx) => {
    if (tx.team.settings.format !== undefined) return null;
    return tx.team.migrationWait ?? onTheHost((await otherHost(tx)) ?? 'another machine');
  });
  return { root, move, waiting };
}
