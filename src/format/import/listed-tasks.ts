// Tasks that have no heading of their own: the rows of a table and the items of a list.
import { dedent, indentOf } from '../queue/read/lines.ts';
import { meansNothing, withoutMarkup, wordsOf } from '../queue/read/words/spelling.ts';
import { cellFields, type Fields, findFields, type Surroundings, taskFrom, valuesOf } from './fields.ts';
import type { ForeignTask } from './foreign-task.ts';
import { BULLET, findTables, type Line, textOf } from './page.ts';
import { readTitleLine } from './title-line.ts';
import { labelOf } from './words.ts';

export interface FoundTask extends Omit<ForeignTask, 'place'> {
  /** All that it takes up in the file. */
  lines: Line[];
}

const ASIDE = /(?:\(|[—–|;,] )((?:depends on|blocked by|deps|requires):? )([^()|;]+)/i;
const NOTHING = /^(?:no (?:\w+ )?(?:tasks|items)|none|nothing|empty)\b(?: \w+){0,3}$/;

export function rowTasks(lines: Line[], around: Surroundings): FoundTask[] {
  return findTables(lines).flatMap(({ header, rows }) => {
    const labels = header.map((name) => (name === '#' ? 'id' : /^\W*(?:done|✅|✓)\W*$/i.test(name) ? 'status' : name));
    const titled = labels.flatMap((name, at) => (labelOf(name) === 'title' ? [at] : []));
    const described = labels.findIndex((name) => /^(?:description|summary)$/.test(wordsOf(name)));
    const columns = described === -1 ? titled : [...titled, described];
    const isQueue = labels.some((name) => ['status', 'id', 'priority'].includes(labelOf(name) ?? ''));
    if (columns.length === 0 || !(isQueue || around.statusSection !== null)) return [];
    // A legend gives each status once, and then what it means.
    const explains =
      labels.length === 2 && described === 1 && ['status', 'priority'].includes(labelOf(labels[0] ?? '') ?? '');
    if (explains && new Set(rows.map(({ cells }) => cells[0])).size === rows.length) return [];
    return rows.flatMap(({ cells, line }): FoundTask[] => {
      const heads = columns.map((at) => readTitleLine(cells[at] ?? ''));
      // A column named Task may hold only the ID, with the title in another.
      const head = heads.find(({ title, oldId }) => title !== oldId && !meansNothing(title)) ?? heads[0];
      if (head === undefined || head.placeholder || meansNothing(head.title)) return [];
      const fields = cellFields(labels, cells);
      const oldId = withoutMarkup(valuesOf(fields, 'id')[0] ?? '') || (heads[0]?.oldId ?? null);
      const text = cells.flatMap((cell, at) => (cell === '' ? [] : [`- ${header[at] || 'Note'}: ${cell}`])).join('\n');
      return [{ ...taskFrom({ ...head, oldId }, fields, around), text, lines: [line] }];
    });
  });
}

/** A plain bullet is a task only with `plain`. What is nested under an item is its text. */
export function itemTasks(lines: Line[], around: Surroundings, plain: boolean): FoundTask[] {
  const items: Line[][] = [];
  for (const line of lines) {
    if (line.item) items.push([line]);
    else if (line.inList) items.at(-1)?.push(line);
  }
  return items.flatMap((item): FoundTask[] => {
    const [first, ...below] = item;
    const margin = BULLET.exec(first?.text ?? '')?.[0].length ?? 0;
    const typed = first?.text.slice(margin) ?? '';
    const head = readTitleLine(typed);
    const fields: Fields = findFields(below);
    const isNothing = meansNothing(head.title) || NOTHING.test(wordsOf(head.title));
    const hasStatus = /^\[.?\] /.test(typed) || valuesOf(fields, 'status').length > 0;
    const isPlainTask = plain && (around.statusSection !== null || head.keyed) && !isNothing;
    if (head.placeholder || !(hasStatus || isPlainTask)) {
      // A bullet that only groups the checklist under it.
      const column = indentOf(below.find(({ text }) => BULLET.test(text))?.text ?? '');
      const nested = below.map((line) => ({ ...line, item: BULLET.test(line.text) && indentOf(line.text) <= column }));
      return head.placeholder ? [] : itemTasks(nested, { ...around, section: typed }, false);
    }
    const aside = ASIDE.exec(typed)?.[2];
    if (aside !== undefined) fields.push(['dependsOn', aside]);
    const body = dedent(textOf(below).split('\n'), margin).join('\n');
    return [{ ...taskFrom(head, fields, around), text: body, lines: item }];
  });
}
