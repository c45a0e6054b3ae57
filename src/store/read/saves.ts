// Weighs the queues that are not as crewtab left them. It only reads, so a view and a write agree on what they mean.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Surroundings } from '../../format/queue/merge/merge-live.ts';
import type { Verdict } from '../../format/queue/merge/weigh-save.ts';
import { listFolder } from '../../os/files.ts';
import { isKeptInDoubt, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { hashOf, readCache, writeCache } from '../files/cache.ts';
import type { Draft } from '../files/draft.ts';
import { queuePath, WORKTREES } from '../files/layout.ts';
import { loadQueueFormat, type QueueFiles } from '../files/queue-files.ts';
import { listSessions } from '../local/sessions.ts';
import { type Board, queueAgents } from './board.ts';
import { fingerprint, QueueHistory } from './queue-history.ts';
import { secretInEdit } from './secrets.ts';
import type { Team } from './team.ts';

export interface WeighedSave extends Verdict {
  agent: string;
  path: string;
  /** The file's text, and the last commit's. */
  saved: string;
  committed: string;
}

interface Files {
  team: Team;
  files: Draft;
  queues: QueueFiles;
  board: Board;
}

/** Spares the next command a look at the history. Only under the team's lock, or an older text could be marked last. */
export function markAccepted(root: string, path: string, text: string | null): void {
  writeCache(root, `${path} accepted`, hashOf(text ?? ''), true);
}

export function hasWorktree(root: string, id: string): boolean {
  return listFolder(join(root, WORKTREES)).some((project) => existsSync(join(root, WORKTREES, project, id)));
}

export function tasksInSession(root: string): Set<string> {
  return new Set(listSessions(root).flatMap(({ task }) => task ?? []));
}

async function surroundings({ team, files, queues, board }: Files, changed: Unweighed[]): Promise<Surround> {
  const { tasksIn, isAsFar } = await loadQueueFormat();
  const live = await Promise.all(
    queueAgents(team, files).map(async (agent) => (await queues.parse({ agent, path: queuePath(agent) })).tasks),
  );
  const onDisk = live.flat();
  const earlier = changed.flatMap(({ agent, path, committed }) => [
    ...tasksIn(committed, { place: { agent, path }, cache: queues.blocksOf(path) }).values(),
  ]);
  const isChanged = (task: Task): boolean => changed.some(({ agent }) => agent === task.agent);
  const byId = (tasks: Task[]): ((task: Task) => Task[]) => {
    const found = new Map<string, Task[]>();
    for (const task of tasks) found.set(task.id, [...(found.get(task.id) ?? []), task]);
    return ({ id, agent }) => (found.get(id) ?? []).filter((other) => other.agent !== agent && !isKeptInDoubt(other));
  };
  const [copiesNow, copiesBefore] = [byId(onDisk), byId(earlier)];
  const archived = ({ id }: Task): boolean => board.archiveOf(id) !== null;
  return (agent) => ({
    place: { agent, path: queuePath(agent) },
    cache: queues.blocksOf(queuePath(agent)),
    now: timestamp(Date.now()),
    running: tasksInSession(team.root),
    hasWork: (id) => hasWorktree(team.root, id),
    // A copy that is less far along than the task is from an old buffer, and is no move.
    isElsewhere: (task) =>
      archived(task) || copiesNow(task).length > 0 || copiesBefore(task).some((other) => !isAsFar(task, other)),
    wasMoved: (task) =>
      archived(task) ||
      copiesNow(task).some((other) => !isChanged(other) || isAsFar(task, other) || copiesBefore(task).length > 0),
  });
}

type Surround = (agent: string) => Surroundings;
type Unweighed = Omit<WeighedSave, keyof Verdict> & { history: QueueHistory; unchanged: boolean };

/** `dirty` names agents whose queues git shows as changed. */
export async function weighSaves(view: Files, dirty: string[] = []): Promise<WeighedSave[]> {
  const { team, files } = view;
  const unmarked = queueAgents(team, files).filter((agent) => {
    const path = queuePath(agent);
    return readCache(team.root, `${path} accepted`, files.hash(path)) === null;
  });
  const all = await Promise.all(
    [...new Set([...unmarked, ...dirty])].sort().map(async (agent): Promise<Unweighed> => {
      const path = queuePath(agent);
      const history = new QueueHistory(team.root, 'HEAD', path);
      const saved = files.read(path) ?? '';
      const [committed = ''] = await history.read(0, 1);
      const unchanged = fingerprint(saved) === fingerprint(committed) && (await history.lastTrusted()) === 0;
      return { agent, path, saved, committed, history, unchanged };
    }),
  );
  const changed = all.filter(({ unchanged }) => !unchanged);
  const around = changed.length > 0 ? await surroundings(view, changed) : null;
  return Promise.all(
    all.map(async ({ history, unchanged, ...save }): Promise<WeighedSave> => {
      const asSaved = { ...save, text: save.saved, told: [], distrust: null };
      const secret = unchanged ? null : await secretInEdit(team.root, save.committed, save.saved);
      if (secret !== null) return { ...asSaved, distrust: secret };
      const verdict = unchanged || around === null ? asSaved : await history.weigh(save.saved, around(save.agent));
      if (verdict.distrust !== null || files.isWritable(save.path)) return { ...save, ...verdict };
      // Held like any broken queue, or each write to it would fail whatever else was being done.
      return { ...asSaved, distrust: 'the file is not UTF-8, and a write would damage it. Save it as UTF-8' };
    }),
  );
}

/** Has the files read as the saves mean them. Returns the reason for each queue whose save cannot be accepted. */
export function assumeSaves({ files, board }: Files, saves: WeighedSave[]): Map<string, string> {
  // The parser has its own word, with a line, for a file that it cannot read.
  const readable = saves.filter(({ agent }) => !board.unreadable.has(agent));
  for (const { path, text, saved } of readable) if (text !== saved) files.assume(path, text);
  return new Map(readable.flatMap(({ agent, distrust }) => (distrust === null ? [] : [[agent, distrust]])));
}
