import { entriesOf, isStale, type MemorySection, type Piece, textOf } from '../../format/memory/learnings.ts';
import { entryKey } from '../../store/records/memory-file.ts';
import { oneLine } from '../../task/notices.ts';

/** In characters, with the headings and notes below. */
export const MEMORY_BUDGET: number = 8000;
const FRAME: number = 600;
const RECENT_SESSIONS: number = 5;

const SHOWN: (MemorySection | null)[] = ['Owner feedback', 'Mistakes', 'Learnings', null, 'Session log'];

const RECONCILE: string =
  'Entries marked [old KEY] predate a change to your role or the rules. Before you work, check each against them and call `reconcile`: keep the keys that still hold, and drop the rest (`crewtab reconcile --keep KEY --drop KEY`).';

function lineOf(entry: Piece): string {
  return `- ${isStale(entry) ? `[old ${entryKey(entry)}] ` : ''}${oneLine(textOf(entry), 2100)}\n`;
}

/** The owner's feedback, then the newest of each other section in turn. */
function byWorth(pieces: Piece[]): Piece[] {
  const [feedback = [], ...others] = SHOWN.map((section) => {
    const newest = entriesOf(pieces, section).reverse();
    return section === 'Session log' ? newest.slice(0, RECENT_SESSIONS) : newest;
  });
  const ranked = others.flatMap((entries) => entries.map((entry, rank) => ({ entry, rank })));
  return [...feedback, ...ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry)];
}

/** The memory's share of a prompt. Null if it is empty. A triage has no tools, so it is not asked to reconcile. */
export function recall(pieces: Piece[], { reconciles }: { reconciles: boolean } = { reconciles: true }): string | null {
  const wanted = byWorth(pieces);
  const chosen = new Set<Piece>();
  let room = MEMORY_BUDGET - FRAME;
  for (const entry of wanted) {
    room -= lineOf(entry).length;
    if (room < 0) break;
    chosen.add(entry);
  }
  const parts = SHOWN.flatMap((section) => {
    const entries = entriesOf(pieces, section).filter((entry) => chosen.has(entry));
    return entries.length > 0 ? `## ${section ?? 'Notes'}\n${entries.map(lineOf).join('')}` : [];
  });
  if (reconciles && [...chosen].some(isStale)) parts.unshift(`${RECONCILE}\n`);
  if (chosen.size < wanted.length) parts.push(`(${wanted.length - chosen.size} older entries are left out.)`);
  return parts.join('\n') || null;
}
