// Rules that agents have proposed. They are kept out of RULES.md, so no prompt holds one.
import * as z from 'zod/mini';
import type { Draft } from '../files/draft.ts';
import { type RecordFile, readRecords } from './records.ts';

const row = z.object({
  number: z.coerce.number(),
  status: z.enum(['proposed', 'adopted', 'declined']),
  date: z.string(),
  by: z.string(),
  rule: z.string(),
  incident: z.string(),
});
export type Proposal = z.infer<typeof row>;

export const PROPOSALS: RecordFile<Proposal> = { path: 'records/proposed-rules.md', title: 'Proposed rules', row };

export function openProposals(files: Draft): Proposal[] {
  return readRecords(files, PROPOSALS).filter(({ status }) => status === 'proposed');
}
