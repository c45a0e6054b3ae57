import type { BlockCache } from '../../format/queue/read/parsed-queue.ts';
import { type Actor, agentIdentity } from '../../task/actor.ts';
import type { NewNotice } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { STEP_TRAILER, stepsBetween } from '../../task/steps.ts';
import { type Comment, type NewTask, type Task, type TaskChanges, taskId } from '../../task/task.ts';
import type { Draft, FileChange } from '../files/draft.ts';
import { queueAgent, queuePath } from '../files/layout.ts';
import { loadQueueFormat, type QueueFiles, type QueueFormat } from '../files/queue-files.ts';
import { restoreFiles } from '../git/archived-files.ts';
import { commitFiles } from '../git/commit.ts';
import { type CommitMessage, formatMessage } from '../git/commit-message.ts';
import { HIGHEST_ID_TRAILER, highestIdInHistory } from '../git/id-history.ts';
import { type Identity, personIdentity, type Repository } from '../git/repository.ts';
import { noticeTrailers } from '../git/trailers.ts';
import { type Board, readBoard } from '../read/board.ts';
import { markAccepted } from '../read/saves.ts';
import type { Team } from '../read/team.ts';
import { liveTask, type View } from '../read/view.ts';
import type { Effect } from './effects.ts';
import { screenCommit } from './screen-commit.ts';
import { refreshStatusFile } from './status-file.ts';

export interface Entry {
  actor: Actor;
  /** What happened. The subject is `TASK-1: <what> (<actor>)<after>`. */
  what: string;
  /** The task that it is about. */
  task?: string | null;
  after?: string;
  body?: string | null;
  trailers?: [string, string][];
}

/** The team under its lock. Writes gather here, and reach the disk only with their commit. */
export class Transaction implements View {
  readonly team: Team;
  readonly files: Draft;
  readonly queues: QueueFiles;
  readonly repository: Repository;
  board: Board;
  /** The messages of the commits made so far. */
  readonly made: string[] = [];
  /** What follows from those commits. */
  readonly effects: Effect[] = [];
  /** The reason for each queue whose latest save could not be accepted. */
  readonly distrusted: Map<string, string> = new Map();
  /** The last commit's text of each other file whose hand edit holds a secret, and so waits on the disk. */
  readonly withheld: Map<string, string> = new Map();
  private highestId: number | null = null;
  private trailers: [string, string][] = [];
  private present: string[] = [];

  constructor(view: View, repository: Repository) {
    ({ team: this.team, files: this.files, queues: this.queues, board: this.board } = view);
    this.repository = repository;
  }

  /** Rewrites a queue or an archive. `board` then shows the result. */
  async splice(path: string, edit: (format: QueueFormat, text: string, blocks: BlockCache) => string): Promise<void> {
    const reason = [...this.board.unreadable].find(([agent]) => queuePath(agent) === path)?.[1];
    if (reason !== undefined) throw new Refusal(`${path} cannot be written now: ${reason}`, [], 'conflict');
    this.files.write(path, edit(await loadQueueFormat(), this.files.read(path) ?? '', this.queues.blocksOf(path)));
    await this.reread();
  }

  async reread(): Promise<void> {
    this.board = await readBoard(this.team, this.files, this.queues, this.distrusted);
  }

  async update(id: string, changes: TaskChanges): Promise<Task> {
    const before = liveTask(this, id);
    await this.splice(before.path, (format, text, blocks) =>
      format.updateTask(text, id, changes, blocks, this.team.settings),
    );
    return this.stepped(before, this.touched(id));
  }

  /** The same change to many tasks, with one reading of the board for each queue. */
  async updateAll(tasks: Task[], changes: TaskChanges): Promise<void> {
    for (const path of new Set(tasks.map((task) => task.path))) {
      const own = tasks.filter((task) => task.path === path);
      await this.splice(path, (format, text, blocks) =>
        own.reduce((queue, { id }) => format.updateTask(queue, id, changes, blocks, this.team.settings), text),
      );
    }
    for (const task of tasks) this.stepped(task, this.touched(task.id));
  }

  /** For tasks that name each other, so their IDs come from `takeNumbers`. */
  async addAll(tasks: { id: string; agent: string; fields: NewTask }[]): Promise<void> {
    for (const agent of new Set(tasks.map((task) => task.agent))) {
      const own = tasks.filter((task) => task.agent === agent);
      await this.splice(queuePath(agent), (format, text, blocks) => format.appendTasks(text, own, blocks));
    }
    for (const { id } of tasks) this.stepped(undefined, this.touched(id));
  }

  async comment(id: string, comment: Comment & { at: string; by: string }): Promise<Task> {
    await this.splice(liveTask(this, id).path, (format, text, blocks) => format.addComment(text, id, comment, blocks));
    return this.touched(id);
  }

  async add(agent: string, task: NewTask): Promise<Task> {
    const id = taskId(await this.takeNumbers(1));
    await this.splice(queuePath(agent), (format, text, blocks) => format.appendTask(text, id, task, blocks));
    return this.stepped(undefined, this.touched(id));
  }

  /** Moves tasks of one file to the end of another, text and all. What was archived with them comes back. */
  async move(ids: string[], from: string, to: string): Promise<void> {
    let moved: string[] = [];
    await this.splice(from, (format, text, blocks) => {
      const cut = format.cutTasks(text, ids, blocks);
      moved = cut.blocks;
      return cut.text;
    });
    await this.splice(to, (format, text, blocks) => format.pasteTasks(text, moved, blocks));
    for (const id of ids) {
      this.addTrailer('Task', id);
      await restoreFiles(this.files, id);
    }
  }

  /** The first of `count` task numbers that were never used. */
  async takeNumbers(count: number): Promise<number> {
    const highest = Math.max(this.highestId ?? (await highestIdInHistory(this.team.root)), this.board.highestId);
    this.highestId = highest + count;
    this.trailers = this.trailers.filter(([key]) => key !== HIGHEST_ID_TRAILER);
    this.addTrailer(HIGHEST_ID_TRAILER, String(this.highestId));
    return highest + 1;
  }

  /** Puts files that are on disk already into the next commit. */
  include(paths: string[]): void {
    this.present.push(...paths);
  }

  /** A notice travels in its commit, and goes to Slack from there. */
  notify(notice: NewNotice): void {
    this.trailers.push(...noticeTrailers(notice, this.trailers));
  }

  /** For after a commit that has been made. */
  afterwards(effect: Effect): void {
    this.effects.push(effect);
  }

  addTrailer(key: string, value: string): void {
    this.trailers.push([key, value]);
  }

  private touched(id: string): Task {
    this.addTrailer('Task', id);
    return liveTask(this, id);
  }

  private stepped(before: Task | undefined, after: Task): Task {
    for (const kind of stepsBetween(before, after)) this.addTrailer(STEP_TRAILER, `${after.id} ${kind}`);
    return after;
  }

  /** One commit with all that has gathered since the last. False if there was nothing. */
  async commit({ actor, what, task, after = '', body, trailers: own = [] }: Entry): Promise<boolean> {
    const { root } = this.team;
    const [gathered, present] = [this.trailers, this.present];
    [this.trailers, this.present] = [[], []];
    const notices = gathered.some(([key]) => key === 'Notice');
    if (this.files.changes().length === 0 && present.length === 0 && !notices) return false;
    if (actor.kind === 'crewtab') await refreshStatusFile(this);

    const author = actor.kind === 'owner' ? await personIdentity(root, 'AUTHOR') : agentIdentity(actor.name);
    const about: [string, string][] = task ? [['Task', task]] : [];
    const unique = new Map([...about, ...gathered, ...own].map((trailer) => [trailer.join(), trailer]));
    const subject = `${task ? `${task}: ` : ''}${what} (${author.name})${after}`;
    const message = await screenCommit(this, actor, {
      subject,
      body,
      trailers: [...unique.values(), ['Actor', actor.kind]],
    });
    if (this.files.changes().length === 0 && present.length === 0 && !notices) return false;
    await this.commitAs(author, message, this.files.changes(), present);
    this.files.markWritten();
    return true;
  }

  async commitAs(author: Identity, parts: CommitMessage, changes: FileChange[], present: string[]): Promise<void> {
    const message = formatMessage(parts);
    for (const { path, after } of changes) if (queueAgent(path) !== null) markAccepted(this.team.root, path, after);
    await commitFiles(this.repository, {
      changes,
      present,
      message,
      author,
      timeoutMs: this.team.settings.limits.commit_time,
    });
    this.made.push(message);
  }

  /** Forgets what has gathered since the last commit. */
  async discard(): Promise<void> {
    [this.trailers, this.present] = [[], []];
    this.files.discard();
    await this.reread();
  }
}
