import { distance } from 'fastest-levenshtein';

function sortedLetters(word: string): string {
  return [...word].sort().join('');
}

export function isSlip(typed: string, word: string): boolean {
  if (word.length < 4 || Math.abs(typed.length - word.length) > 2) return false;
  const edits = distance(typed, word);
  const swapped = edits === 2 && sortedLetters(typed) === sortedLetters(word);
  // One letter turns a short word into another real word: `done` into `gone`.
  return swapped || edits <= (word.length >= 11 ? 2 : word.length >= 6 ? 1 : 0);
}

/** What a slip of the fingers was meant to be, where only one meaning is near. */
export function nearestWord<T>(typed: string, words: Map<string, T>): T | null {
  const meanings = new Set<T>();
  for (const [word, meaning] of words) if (isSlip(typed, word)) meanings.add(meaning);
  const [only = null] = meanings;
  return meanings.size === 1 ? only : null;
}
