// The ways people spell a status.
import type { Status } from '../../../../task/task.ts';
import { nearestWord } from './nearest-word.ts';
import { splitRemark, synonymTable, withoutMarkup, wordsOf } from './spelling.ts';

export const FOREIGN_STATUS_LABELS: string = 'trạng thái, estado, statut, stato, zustand, статус, 状态, 状態, 상태';

const WORDS = synonymTable<Status>([
  ['queued', 'queued, todo, to do, open, new, pending, ready, planned, backlog, not started, unstarted, next, up next'],
  ['in-progress', 'in progress, inprogress, doing, wip, started, active, ongoing, working, running, underway'],
  ['in-review', 'in review, review, reviewing, needs review, under review, ready for review, awaiting review'],
  ['blocked', 'blocked, on hold, hold, waiting, stuck, paused, deferred'],
  ['completed', 'completed, complete, done, finished, closed, resolved, fixed, merged, shipped'],
  ['cancelled', 'cancelled, canceled, dropped, abandoned, wont do, wontdo, wont fix, wontfix, obsolete, skipped'],
]);

export const FINISHED_WORDS: string[] = [...WORDS].flatMap(([words, status]) =>
  status === 'completed' || status === 'cancelled' ? [words] : [],
);

const SIGNS = synonymTable<Status>([
  ['queued', '⬜, 🔲, ☐, 📋, 📥, 🆕, [ ]'],
  ['in-progress', '🔄, 🚧, 🔨, 🏃, ▶'],
  ['in-review', '👀, 🔍'],
  ['blocked', '⛔, 🛑, 🔒, ⏸'],
  ['completed', '✅, ✔, ☑, ✓, [x], [X]'],
  ['cancelled', '🗑'],
]);

export function readStatus(spelling: string): Status | null {
  if (spelling === '') return null;
  const { value, remark } = splitRemark(withoutMarkup(spelling));
  if (value.includes('?')) return null;
  const sign = [...SIGNS].find(([mark]) => value.includes(mark))?.[1] ?? null;
  const words = wordsOf(value.replace(/\[x\]/i, ''));
  const status = words === '' ? sign : (WORDS.get(words) ?? null);
  // `✅ queued` and `todo — done` say two things.
  const ticked = sign === 'completed' || WORDS.get(wordsOf(remark)) === 'completed' || remark.includes('✅');
  return ticked && status !== 'completed' && status !== 'cancelled' ? null : status;
}

export function nearestStatus(spelling: string): Status | null {
  const words = wordsOf(withoutMarkup(spelling));
  // `unblocked` and `incomplete` are near to their opposites.
  return /^(?:un|not|inc)/.test(words) || WORDS.has(words) ? null : nearestWord(words, WORDS);
}
