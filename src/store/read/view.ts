import { Refusal, refuseProblems } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { Draft } from '../files/draft.ts';
import { queuePath } from '../files/layout.ts';
import { QueueFiles } from '../files/queue-files.ts';
import { ignoreLocalFiles } from '../local/notes.ts';
import { isFormat1 } from '../migrate/is-format-1.ts';
import { migrationWait } from '../migrate/wait.ts';
import { type Board, readBoard } from './board.ts';
import { assumeNumbers } from './new-tasks.ts';
import { assumeSaves, weighSaves } from './saves.ts';
import { openTeam, type Team } from './team.ts';

/** The team as its files are now. Taking one needs no lock and changes no tracked file. */
export interface View {
  team: Team;
  files: Draft;
  queues: QueueFiles;
  board: Board;
}

/** The files to the letter, with no save weighed. */
async function openFiles(root: string): Promise<View> {
  ignoreLocalFiles(root);
  const files = new Draft(root);
  return readView(await openTeam(files), files);
}

export async function readView(team: Team, files: Draft): Promise<View> {
  const queues = new QueueFiles(files, team.settings.timezone);
  const board = await readBoard(team, files, queues, new Map());
  queues.saveCaches();
  return { team, files, queues, board };
}

type Reading = 'as meant' | 'as saved';

/**
 * A save from an old copy reads as it will once it is merged, and half a file as the last whole one. `as saved` keeps
 * the lines of the files on disk.
 */
async function openSaves(root: string, reading: Reading): Promise<View & { distrusted?: Map<string, string> }> {
  const view = await openFiles(root);
  const saves = (await weighSaves(view)).filter(({ text, saved, distrust }) => text !== saved || distrust !== null);
  if (saves.length === 0) return view;
  const shown = reading === 'as meant' ? saves : saves.map((save) => ({ ...save, text: save.saved }));
  const distrusted = assumeSaves(view, shown);
  return { ...view, distrusted, board: await readBoard(view.team, view.files, view.queues, distrusted) };
}

/** A team in format 1 reads as it will once it is migrated. */
async function openMigrated(root: string, reading: Reading): Promise<View & { distrusted: Map<string, string> }> {
  const { distrusted = new Map(), ...view } = await openSaves(root, reading);
  const { team, files, queues } = view;
  if (team.settings.format !== undefined || !(await isFormat1(files))) return { ...view, distrusted };
  team.migrationWait = migrationWait(root, team.settings, [...view.board.unreadable.keys()].map(queuePath));
  const { assumeSteps } = await import('../migrate/steps.ts');
  await assumeSteps(
    { files, queues, settings: team.settings },
    (path) => reading === 'as saved' && path.startsWith('queues/'),
  );
  return { ...view, distrusted, board: await readBoard(team, files, queues, distrusted) };
}

/** The team as the next write will find it. */
export async function openView(root: string, reading: Reading = 'as meant'): Promise<View> {
  const { distrusted, ...view } = await openMigrated(root, reading);
  const { team, files, queues, board } = view;
  if (board.unnumbered.length === 0) return view;
  await assumeNumbers(files, queues, board);
  return { ...view, board: { ...(await readBoard(team, files, queues, distrusted)), unnumbered: board.unnumbered } };
}

export async function archivedTasks(view: View, archives: Board['archives'] = view.board.archives): Promise<Task[]> {
  const tasks: Task[][] = [];
  for (const { agent, path } of archives) tasks.push((await view.queues.parseOnce({ agent, path })).queue.tasks);
  view.queues.saveCaches();
  return tasks.flat();
}

/** An archive at a time, so that only the tasks that are wanted stay in memory. */
export async function archivedWhere(view: View, isWanted: (task: Task) => boolean): Promise<Task[]> {
  const tasks: Task[][] = [];
  for (const archive of view.board.archives) tasks.push((await archivedTasks(view, [archive])).filter(isWanted));
  return tasks.flat();
}

/** A task in a live queue, or a refusal that says why there is none. */
export function liveTask({ board }: View, id: string): Task {
  const task = board.byId.get(id);
  if (task !== undefined) return task;
  const problems = board.problems.filter((problem) => problem.task === id);
  if (problems.length > 0) throw refuseProblems(problems);
  const old = board.archiveOf(id);
  if (old) throw new Refusal(`${id} is ${old.status}, and archived in ${old.archive.path}`, [], 'conflict');
  const unread = [...board.unreadable].map(([agent, reason]) => `${agent}'s queue cannot be read: ${reason}`);
  throw new Refusal(`There is no ${id}`, [...unread, 'See the tasks with crewtab list --all.'], 'not-found');
}

export async function anyTask(view: View, id: string): Promise<Task> {
  const old = view.board.unusable.has(id) ? null : view.board.archiveOf(id);
  return (await archivedTasks(view, old ? [old.archive] : [])).find((task) => task.id === id) ?? liveTask(view, id);
}
