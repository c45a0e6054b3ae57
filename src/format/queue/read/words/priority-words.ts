// The ways people spell a priority.
import { splitRemark, synonymTable, withoutMarkup, wordsOf } from './spelling.ts';

const WORDS = synonymTable<number>([
  [0, 'critical, urgent, highest, blocker, asap'],
  [1, 'high, important'],
  [2, 'medium, med, moderate'],
  [3, 'normal, default'],
  [4, 'low, minor'],
  [5, 'lowest, trivial, someday'],
]);

const SIGNS = synonymTable<number>([
  [0, '🔥, 🚨'],
  [1, '🔴'],
  [2, '🟠, 🟡'],
  [4, '🟢'],
]);

export function readPriority(spelling: string): number | null {
  const { value } = splitRemark(withoutMarkup(spelling));
  if (/[-−.]\d/.test(value.replace(/^p-/i, ''))) return null;
  const words = wordsOf(value).replace(/ priority$/, '');
  if (words === '') return [...SIGNS].find(([sign]) => value.includes(sign))?.[1] ?? null;
  const [, digits, word] = /^(?:p ?)?(\d{1,15})(?: (.+))?$/.exec(words) ?? [];
  if (digits !== undefined && (word === undefined || WORDS.has(word))) return Number(digits);
  return WORDS.get(words) ?? null;
}
