// A task's review file: its check results and verdicts, oldest first. A headline is for people, and never read back.
import * as z from 'zod/mini';
import { oneLine } from '../task/notices.ts';
import { type Labels, readFieldList, writeFieldList } from './field-list.ts';
import { fenced } from './sections.ts';

const verdictSchema = z.object({
  result: z.enum(['approved', 'rejected']),
  by: z.string(),
  inPlaceOf: z.optional(z.string()),
  /** The checked commit that it is about. */
  commit: z.optional(z.string()),
  /** The IDs of the reviews that it came from. */
  githubReview: z.optional(z.string()),
});
export type Verdict = z.infer<typeof verdictSchema>;

export const VERDICT_LABELS: Labels = {
  result: 'Verdict',
  by: 'By',
  inPlaceOf: 'In Place Of',
  commit: 'Commit',
  githubReview: 'GitHub Review',
};

export interface FeedbackEntry {
  at: string;
  headline: string;
  detail: string;
  verdict?: Verdict | undefined;
}

export function withFeedback(
  text: string | null,
  id: string,
  { at, headline, detail, verdict }: FeedbackEntry,
): string {
  const heading = `## ${at} ${oneLine(headline, 300).replace(/[\\<[]/g, '\\$&')}`;
  const fields = writeFieldList(VERDICT_LABELS, verdict ?? {}).join('\n');
  const parts = [(text ?? `# ${id} review`).trimEnd(), heading, fields, detail.trim() && fenced(detail)];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** The fence is matched, so that a check's output cannot pass for a verdict. */
const ENTRY = /^(## .*)(?:\n\n([-*] .*(?:\n[-*] .*)*))?(\n\n(`{3,})\n([\s\S]*?)\n\4$)?/gm;

export interface GivenVerdict extends Verdict {
  detail: string;
  /** Its heading and its detail as they are written, which tell it from every other. */
  source: string;
}

export function readVerdicts(text: string | null): GivenVerdict[] {
  const entries = [...(text ?? '').replaceAll('\r\n', '\n').matchAll(ENTRY)];
  return entries.flatMap(([, heading = '', fields = '', block = '', , detail = '']) => {
    const verdict = verdictSchema.safeParse(readFieldList(VERDICT_LABELS, fields.split('\n'), 0).values).data;
    return verdict ? { ...verdict, detail, source: heading + block } : [];
  });
}
