// The fields that a foreign task's text has: labelled lines, subheadings, a table of two columns, or a line of marks.

import { readItems } from '../queue/read/items.ts';
import { splitLabelLine } from '../queue/read/labels.ts';
import { indentOf, isBlank } from '../queue/read/lines.ts';
import { readDate } from '../queue/read/words/dates.ts';
import { readPriority } from '../queue/read/words/priority-words.ts';
import { meansNothing, splitRemark, withoutMarkup } from '../queue/read/words/spelling.ts';
import type { ForeignTask } from './foreign-task.ts';
import { BULLET, findTables, type Line } from './page.ts';
import type { TitleLine } from './title-line.ts';
import { chooseStatus, type Label, labelOf, statusOf } from './words.ts';

export type Fields = [label: Label, value: string][];

/** The list below a label that has no value beside it, or else the one line there. */
function valuesBelow(lines: Line[], at: number): string[] {
  const label = lines[at]?.text ?? '';
  const margin = BULLET.test(label) ? indentOf(label) + 1 : 0;
  const below: string[] = [];
  for (let next = at + 1; next < lines.length; next++) {
    const { text = '', heading, inList } = lines[next] ?? {};
    if (isBlank(text) || text.startsWith('<!--')) continue;
    if (heading || indentOf(text) < margin) break;
    if (inList && (BULLET.test(text) || indentOf(text) > 0)) below.push(text);
    else return below.length > 0 || splitLabelLine(text) ? readItems(below).map((item) => item.text) : [text.trim()];
  }
  return readItems(below).map((item) => item.text);
}

function lineFields(lines: Line[], at: number, isFirst: boolean): Fields {
  const { text = '', heading } = lines[at] ?? {};
  // `P0 | ✅ DONE | Est: 2h` has several fields, some with no label.
  const parts = heading ? [heading.text] : text.replace(/^> ?/, '').split(/ [|·•] /);
  return parts.flatMap((part): Fields => {
    const split = splitLabelLine(part);
    const label = labelOf(split?.name ?? (heading ? part : ''));
    const value = split?.value.trim() ?? '';
    if (label !== null) {
      const values = value === '' ? valuesBelow(lines, at) : [value];
      return (label === 'status' ? [values[0] ?? ''] : values).map((one) => [label, one]);
    }
    if (split?.value || !isFirst || heading || BULLET.test(text) || /[,;:] /.test(part)) return [];
    if (statusOf(part) !== null) return [['status', part.trim()]];
    return parts.length > 1 && readPriority(part) !== null ? [['priority', part]] : [];
  });
}

export function cellFields(labels: string[], values: string[]): Fields {
  return labels.flatMap((name, at): Fields => {
    const label = labelOf(name);
    return label === null || !values[at] ? [] : [[label, values[at]]];
  });
}

export function findFields(lines: Line[]): Fields {
  const first = lines.findIndex(({ text }) => !isBlank(text));
  const inTables = findTables(lines).flatMap(({ header, rows }): Fields => {
    const pairs = [header, ...rows.map(({ cells }) => cells)];
    const isValue = (cell = ''): boolean => statusOf(cell) !== null || readPriority(cell) !== null;
    const across =
      rows.length === 1 && labelOf(header[1] ?? '') !== null && !header.some((name) => labelOf(name) === 'title');
    if (across) return cellFields(header, rows[0]?.cells ?? []);
    const down = header.length === 2 ? pairs.slice(isValue(header[1]) ? 0 : 1) : [];
    return down.flatMap(([name = '', value = '']) => cellFields([name], [value]));
  });
  const inLines = lines.flatMap(({ prose, text }, at) =>
    prose && !text.startsWith('|') ? lineFields(lines, at, at === first) : [],
  );
  return [...inLines, ...inTables];
}

export function valuesOf(fields: Fields, wanted: Label): string[] {
  return fields.flatMap(([label, value]) => (label === wanted ? [value] : []));
}

function references(values: string[]): string[] {
  return values
    .filter((value) => !meansNothing(splitRemark(value).value) || /\d/.test(value))
    .flatMap((value) => value.replace(/(?<=\])\([^()]*\)|\([^()\d]*\)/g, '').split(/[,;&]|(?<=\d\W{0,3}) and /))
    .map((reference) => withoutMarkup(reference).replace(/[[\]]/g, '').trim())
    .filter((reference) => !meansNothing(reference));
}

export function timeOf(spelling = ''): string | null {
  const date = readDate(spelling);
  return 'time' in date ? date.time : null;
}

export interface Surroundings {
  /** The nearest heading above. */
  section: string | null;
  /** The nearest heading above that names a status. */
  statusSection: string | null;
}

export function taskFrom(
  head: TitleLine,
  fields: Fields,
  { section, statusSection }: Surroundings,
): Omit<ForeignTask, 'place' | 'text'> {
  const first = (label: Label): string | undefined => valuesOf(fields, label)[0];
  const completedAt = timeOf(first('completedAt'));
  const stated = [...valuesOf(fields, 'status'), ...head.statuses];
  // A date of completion is a status too, where the task has no other.
  const own = stated.length === 0 && completedAt !== null ? ['completed'] : stated;
  const state = chooseStatus(own, statusSection);
  const isOpen = state.status !== 'completed' && state.status !== 'cancelled';
  return {
    oldId: head.oldId ?? (withoutMarkup(first('id') ?? '') || null),
    title: head.title,
    section,
    state:
      isOpen && head.doubt
        ? { status: null, why: `Its title may say that it is finished or set aside: "${head.doubt}"` }
        : state,
    priority: readPriority(first('priority') ?? '') ?? head.priority,
    dependsOn: references(valuesOf(fields, 'dependsOn')),
    blocks: references(valuesOf(fields, 'blocks')),
    criteria: valuesOf(fields, 'criteria'),
    createdAt: timeOf(first('createdAt')),
    completedAt,
  };
}
