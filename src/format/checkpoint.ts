import { type Section, writeSection } from './sections.ts';

export interface CheckpointEntries {
  done?: string[];
  next?: string[];
  finding?: string[];
  decision?: string[];
  deadEnd?: string[];
}

/** Words that may stand around the one that names a section, as in `What has been done so far`. */
const FILLER =
  'whats?|is|was|has|have|been|i|ive|we|the|key|still|already|so far|work|steps?|tasks?|items?|made|to do|up';

const worded = (names: string): RegExp => new RegExp(`^(?:(?:${FILLER}) ){0,4}(?:${names})(?: (?:${FILLER})){0,4}$`);

const SECTIONS: (Section & { key: keyof CheckpointEntries })[] = [
  { key: 'done', title: 'Done', wordings: worded('done|did|completed?|finished|accomplished|progress so far') },
  {
    key: 'next',
    title: 'Remaining',
    wordings: worded('remaining|remains|left|next|to ?dos?|outstanding|pending|not done(?: yet)?'),
  },
  { key: 'finding', title: 'Findings', wordings: worded('findings?|found|learn(?:ed|t|ings)|discoveries') },
  { key: 'decision', title: 'Decisions', wordings: worded('decisions?|decided') },
  {
    key: 'deadEnd',
    title: 'Dead ends',
    wordings: worded('dead ?ends?|failed(?: attempts| approaches)?|did(?:nt| not) work|tried and failed'),
  },
];

/** What remains is replaced each time. Everything else adds up. */
export function updateCheckpoint(text: string | null, id: string, entries: CheckpointEntries): string {
  let updated = text?.trim() ? text : [`# ${id} progress`, ...SECTIONS.map(({ title }) => `## ${title}`)].join('\n\n');
  for (const section of SECTIONS) {
    const items = entries[section.key];
    if (items?.length)
      updated = writeSection(updated, section, items, section.key === 'next' ? 'replace' : 'append', SECTIONS);
  }
  return updated;
}
