// What a parsed queue is. Kept apart from the parser, so that reading a cached queue never loads remark.
import type { Problem } from '../../../task/problem.ts';
import type { Comment, Status, Task, TaskFields } from '../../../task/task.ts';

/** The version of the queue format. */
export const FORMAT: number = 1;

export const LIMITS = {
  queueCharacters: 20_000_000,
  queueLines: 500_000,
  taskLines: 5_000,
  /** Characters of indentation, bullets and quote marks at the start of a list item or a quote. */
  nesting: 200,
} as const;

export interface QueuePlace {
  path: string;
  agent: string;
}

export const TIME_KEYS = [
  'createdAt',
  'startedAt',
  'blockedAt',
  'completedAt',
  'notBefore',
  'seriesBegan',
  'nextRunDue',
  'proposedAt',
] as const;

export type TimeKey = (typeof TIME_KEYS)[number];

export interface ParsedQueue {
  /** The valid tasks, in the file's order. An ID that is used twice is here twice. */
  tasks: Task[];
  /** Tasks that exist but cannot be used. Each has an error in `problems`. */
  unusable: { id: string; title: string; line: number }[];
  problems: Problem[];
  /** Those of the problems that are about work which was typed, but is no task. */
  ignored: Problem[];
  /** The times that were typed with no zone, by their task's place in `tasks`. See `inZone`. */
  zoneless: [index: number, key: TimeKey][];
  /** Of any task, usable, hidden or commented out. A template in a closed fence is no task. */
  highestId: number;
  /** How many `## TASK: title` headings wait for an ID. */
  unnumbered: number;
  /** Why the file as a whole cannot be trusted now. It then has no tasks, and writes are refused. */
  unreadable: string | null;
}

/** A problem inside a block. Here, as in all that follows, `at` counts lines from 0 at the block's start. */
export interface Finding extends Pick<Problem, 'column' | 'message' | 'help' | 'severity'> {
  at: number;
  /** The whole line as it should be, where there is one right answer. */
  mended?: string;
  ignored?: true;
  /** The level of a heading that it is about. It lapses if the next task stands under that heading. */
  unlessOver?: number;
}

export interface TaskContent {
  /** A time that was typed with no zone has no `Z` here, so that a merge writes it back with none. */
  fields: TaskFields;
  comments: Comment[];
  notes: string;
}

export interface BlockTask {
  /** Null until it is numbered. */
  id: string | null;
  title: string;
  level: number;
  /** The line after its last. */
  end: number;
  statesStatus: boolean;
  /** Null when a finding is an error. */
  content: TaskContent | null;
}

/** A line that is spelt like a task's heading, but is not one to markdown. */
export interface CoveredHeading {
  id: string | null;
  title: string;
  at: number;
  cover: 'fence' | 'comment' | 'html' | 'list' | 'underline';
  coverAt: number;
  /** The cover looks deliberate: a template, or a task that was commented out. */
  meant: boolean;
}

/** What the text from one task's heading to the next says. The text above the first task is a block too. */
export interface Block {
  lineCount: number;
  task: BlockTask | null;
  findings: Finding[];
  covered: CoveredHeading[];
  /** The line of a fence, comment or HTML block that never ends. */
  openAt: number | null;
  /** The headings below the task, which head the tasks that follow. */
  sections: { level: number; status: Status | 'set aside' | null }[];
}

/** Where remark finds task headings in a stretch of text, and the line that opened what is still open at its end. */
export interface Cuts {
  offsets: number[];
  opener: string | null;
}

/** Plain JSON, keyed by a hash of the content. */
export type BlockCache = Map<string, Block | Cuts>;
