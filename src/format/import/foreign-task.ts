// A task as another tool or another person wrote it.
import type { Status } from '../../task/task.ts';

/** A status, or why none can be trusted. `said` is the source's own words. */
export type ForeignStatus = { status: Status; said: string } | { status: null; why: string };

export interface ForeignTask {
  /** Where it stands in the source, for messages. */
  place: string;
  oldId: string | null;
  title: string;
  section: string | null;
  state: ForeignStatus;
  priority: number | null;
  /** As the source spells them: old IDs, titles or anything else. */
  dependsOn: string[];
  /** The tasks that wait for this one. */
  blocks: string[];
  criteria: string[];
  createdAt: string | null;
  completedAt: string | null;
  /** All that the source says of it besides its title. */
  text: string;
  /** The address of the issue that it is. */
  url?: string | undefined;
}

export interface ForeignQueue {
  tasks: ForeignTask[];
  /** The text that belongs to no task. */
  rest: string;
}
