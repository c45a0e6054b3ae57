// Finds the tasks that a dependency means, however it is spelt.
import { wordsOf } from '../queue/read/words/spelling.ts';
import type { ForeignTask } from './foreign-task.ts';

/** `OPS-007`, `ops 7` and `Ops7` are one ID. */
export function idKey(oldId: string): string {
  return oldId
    .toLowerCase()
    .replace(/(?<=^|\p{L})[ _#-]{1,3}(?=\d)/gu, '')
    .replace(/(?<!\d)0+(?=\d)/g, '');
}

export function groupBy<T>(items: T[], keyOf: (item: T) => string | null): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== null && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

const LEADING_ID = /^(?:\p{L}+ )?\S*\d[a-z]?(?=[:.]?(?:\s|$))/u;
const numberOf = (key: string): string | null => /^(?:task|issue)?(\d[\d.]*)$/.exec(key)?.[1] ?? null;

/** By old ID, by title, or by number alone. An ID that is doubled gives every task that has it. */
export function referenceFinder<T extends ForeignTask>(tasks: T[]): (reference: string) => T[] {
  const byId = groupBy(tasks, ({ oldId }) => (oldId === null ? null : idKey(oldId)));
  const byNumber = groupBy(tasks, ({ oldId }) => /^[a-z]*(\d[\d.]*)$/.exec(idKey(oldId ?? ''))?.[1] ?? null);
  const byTitle = groupBy(tasks, ({ title }) => wordsOf(title) || null);
  const withId = (key: string): T[] | undefined => byId.get(key) ?? byNumber.get(numberOf(key) ?? '');
  return (reference) => {
    const [leading = ''] = LEADING_ID.exec(reference) ?? [];
    // More digits after an ID may be a range or another ID, which must not be dropped.
    const described = /\d/.test(reference.slice(leading.length)) ? undefined : byId.get(idKey(leading));
    return withId(idKey(reference)) ?? byTitle.get(wordsOf(reference)) ?? described ?? [];
  };
}
