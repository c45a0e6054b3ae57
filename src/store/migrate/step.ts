import type { Settings } from '../../team/settings.ts';
import type { Draft } from '../files/draft.ts';
import type { QueueFiles } from '../files/queue-files.ts';

/** A team in format 1: its files on disk, or those of a commit that is being merged. */
export interface OldTeam {
  files: Draft;
  queues: QueueFiles;
  settings: Settings;
}

export interface Step {
  /** A line of the migration's commit message, if the step changed a file. */
  what: string;
  /**
   * Changes `files` and nothing else, and asks no clock: reads and merges run it too. It leaves alone what is in
   * format 2 already, which this release may have written while the migration waited.
   */
  edit(team: OldTeam): void | Promise<void>;
  /** For what is outside the files. Runs on the host before `edit`, and again if the commit was not made. */
  prepare?(team: OldTeam): Promise<void>;
  /** For what the old history said in other ways: trailers of the migration's commit. */
  trailers?(team: OldTeam): Promise<[key: string, value: string][]>;
}
