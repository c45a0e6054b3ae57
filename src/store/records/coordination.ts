// What the team remembers in git so that nothing is asked, told or paid for twice.
import * as z from 'zod/mini';
import { type Blocker, blockerRow } from '../../schedule/blockers.ts';
import { type Answer, answerRow, type PollRow, pollRow } from '../../schedule/polls.ts';
import type { RecordFile } from './records.ts';

const count = z.pipe(z.string().check(z.regex(/^\d+$/)), z.transform(Number));

const triageRow = z.object({
  agent: z.string(),
  /** A hash of the ready tasks that it last chose among. */
  choice: z.string(),
  /** A hash of the messages and polls that its last calls failed on. */
  unread: z.string(),
  failures: count,
  why: z.string(),
});
export type TriageRecord = z.infer<typeof triageRow>;

const initiativeRow = z.object({ agent: z.string(), key: z.string(), since: z.iso.datetime(), text: z.string() });
export type InitiativeRecord = z.infer<typeof initiativeRow>;

export const BLOCKERS: RecordFile<Blocker> = { path: 'records/blockers.md', title: 'Blockers', row: blockerRow };
export const TRIAGES: RecordFile<TriageRecord> = { path: 'records/triage.md', title: 'Triage', row: triageRow };
export const POLLS: RecordFile<PollRow> = { path: 'records/polls.md', title: 'Polls', row: pollRow };
export const ANSWERS: RecordFile<Answer> = { path: 'records/poll-answers.md', title: 'Answers', row: answerRow };
export const DIRECTIVES: RecordFile<InitiativeRecord> = {
  path: 'records/directives.md',
  title: 'When each standing directive last came due',
  row: initiativeRow,
};
export const WATCHES: RecordFile<InitiativeRecord> = {
  path: 'records/watches.md',
  title: 'Failing watches',
  row: initiativeRow,
};
