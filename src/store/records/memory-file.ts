import {
  emptyMemory,
  entriesOf,
  MEMORY_SECTIONS,
  type MemorySection,
  type Piece,
  readMemory,
  textOf,
  underInstructions,
  withEntry,
  writeMemory,
} from '../../format/memory/learnings.ts';
import { writeSection } from '../../format/sections.ts';
import { timestamp } from '../../task/time.ts';
import { hashOf } from '../files/cache.ts';
import { learningsPath, RULES, rolePath } from '../files/layout.ts';
import type { View } from '../read/view.ts';

type Files = Pick<View, 'team' | 'files'>;

const MOST_ENTRIES: Record<MemorySection, number> = {
  Mistakes: 50,
  Learnings: 50,
  'Owner feedback': 200,
  'Session log': 30,
};

export const dayOf = (now: number): string => timestamp(now).slice(0, 10);
const olderMemoryFolder = (agent: string): string => `queues/${agent}/older-learnings`;
export const entryKey = (entry: Piece): string => hashOf(textOf(entry)).slice(0, 6);

/** Saving a file with other line endings or wrapping changes no instruction. */
function fingerprint({ team, files }: Files, agent: string): string {
  const texts = [rolePath(team.settings, agent), RULES].map((path) => files.read(path) ?? '');
  return hashOf(texts.join(' ').replace(/\s+/g, ' ').trim()).slice(0, 12);
}

/** With its marks up to date. They reach the file with the next write, so a new rule costs an idle agent no commit. */
export function openMemory(view: Files, agent: string, now: number): Piece[] {
  const text = view.files.read(learningsPath(agent));
  return underInstructions(readMemory(text?.trim() ? text : emptyMemory(agent)), fingerprint(view, agent), dayOf(now));
}

/** What was `dropped`, and the oldest entries of a full section, move to the month's file of older learnings. */
export function saveMemory({ files }: Files, agent: string, pieces: Piece[], now: number, dropped: Piece[] = []): void {
  const overflow = MEMORY_SECTIONS.flatMap((section) =>
    entriesOf(pieces, section)
      .filter((entry) => !dropped.includes(entry))
      .slice(0, -MOST_ENTRIES[section]),
  );
  const leaving = new Set([...dropped, ...overflow]);
  const [path, older] = [learningsPath(agent), `${olderMemoryFolder(agent)}/${dayOf(now).slice(0, 7)}.md`];
  for (const entry of leaving) {
    const heading = dropped.includes(entry) ? 'Dropped' : (entry.section ?? 'Notes');
    const text = files.read(older) ?? `# What ${agent} learnt earlier`;
    files.write(older, writeSection(text, heading, [textOf(entry)], 'append'));
  }
  const kept = pieces.filter((piece) => !leaving.has(piece));
  files.write(path, writeMemory(kept, files.read(path) ?? ''));
}

export interface Lesson {
  section: MemorySection;
  text: string;
  now: number;
  /** Picks the earlier entries that this one takes the place of. */
  replaces?(text: string): boolean;
}

export function remember(view: Files, agent: string, { section, text, now, replaces }: Lesson): void {
  const pieces = openMemory(view, agent, now);
  const replaced = entriesOf(pieces, section).filter((entry) => replaces?.(textOf(entry)));
  const added = withEntry(pieces, section, `${dayOf(now)} ${text}`).filter((piece) => !replaced.includes(piece));
  saveMemory(view, agent, added, now);
}
