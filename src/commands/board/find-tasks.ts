import type { Task } from '../../task/task.ts';

/** Letters whose mark Unicode does not set apart. */
const BARE: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i' };

function plain(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[ßæœøłđı]/g, (letter) => BARE[letter] ?? letter);
}

type Searched = Pick<Task, 'id' | 'title' | 'description' | 'criteria'>;

/** The tasks that hold every word, each with how many of the words its ID and title hold. */
export function findTasks<Kind extends Searched>(tasks: Kind[], search: string): Map<Kind, number> {
  const words = plain(search).split(/\s+/).filter(Boolean);
  if (words.length === 0) return new Map(tasks.map((task) => [task, 0]));
  const found = new Map<Kind, number>();
  for (const task of tasks) {
    const heading = plain(`${task.id}\n${task.title}`);
    const others = words.filter((word) => !heading.includes(word));
    const rest = plain([task.description, ...task.criteria].join('\n'));
    if (others.every((word) => rest.includes(word))) found.set(task, words.length - others.length);
  }
  return found;
}
