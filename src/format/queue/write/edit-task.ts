// Changes one task's source, and keeps an edit only if the task then reads back as intended.
import { Refusal } from '../../../task/problem.ts';
import { type Comment, type TaskChanges, taskFields } from '../../../task/task.ts';
import { findFields, type Layout, type Page } from '../read/find-fields.ts';
import { pastLimits } from '../read/findings.ts';
import { readHeading, withTitle } from '../read/heading.ts';
import { FIELDS, type Field, type LabelLine } from '../read/labels.ts';
import { editLines, type LineEdit, normalText, oneLine, splitLines } from '../read/lines.ts';
import { outline } from '../read/outline.ts';
import type { Block, TaskContent } from '../read/parsed-queue.ts';
import { splitQueue } from '../read/split-queue.ts';
import { findUnreadable } from '../read/unreadable.ts';
import { isSame, KINDS, type Value } from '../read/values.ts';
import { readDate, readTime } from '../read/words/dates.ts';
import { waysToRemove, waysToWrite } from './write-field.ts';

export interface Style {
  ending: string;
  label: LabelLine;
}

/** A task's source, with what it says. */
export interface Draft {
  source: string;
  block: Block;
  content: TaskContent;
}

export type Changes = TaskChanges & { comments?: Comment[] };

export function layoutOf(source: string): { page: Page; layout: Layout } {
  const lines = splitLines(source);
  const page = { lines, rows: outline(lines).rows };
  return { page, layout: findFields(page, readHeading(lines[0] ?? '')?.level ?? 0) };
}

/** Null unless the source is one usable task. */
export function readDraft(source: string): Draft | null {
  const [, part, extra] = splitQueue(source, new Map()).parts;
  const content = part?.block.task?.content;
  return part?.source === source && content && extra === undefined ? { source, block: part.block, content } : null;
}

export function normalTime(spelling: string): string {
  const date = readDate(spelling);
  return 'time' in date ? date.time : spelling;
}

function normalValue({ kind }: Field, value: Value): Value {
  if (Array.isArray(value)) {
    if (!value.every((item) => typeof item === 'string')) return value;
    const texts = value.map(normalText).filter((text) => text !== '');
    return kind === 'ids' ? [...new Set(texts)] : texts;
  }
  if (typeof value !== 'string') return value;
  if (kind === 'date') return readTime(value) ?? value;
  if (kind === 'agent') return oneLine(value).toLowerCase();
  return KINDS[kind].extent === 'text' ? normalText(value) : oneLine(value);
}

function isEmpty({ kind }: Field, value: Value): boolean {
  return value === '' || (Array.isArray(value) && value.length === 0) || (value === 0 && kind === 'count');
}

function gist({ block, content }: Omit<Draft, 'source'>): unknown {
  const hides = [block.openAt === null, block.covered.length, block.sections.length];
  return [block.task?.id, content.fields, content.comments, content.notes.replace(/\s+/g, ''), hides];
}

function firstThatHolds(
  draft: Draft,
  ways: Iterable<LineEdit[]>,
  content: TaskContent,
  what: string,
  ending: string,
): Draft {
  const wanted = gist({ block: draft.block, content });
  const cause = `${draft.block.task?.id ?? 'The task'} was not changed`;
  for (const edits of ways) {
    const source = editLines(draft.source, edits, ending);
    const edited = readDraft(source);
    if (edited !== null && findUnreadable(source) === null && isSame(gist(edited), wanted)) return edited;
    const [limit] = edited === null ? pastLimits(layoutOf(source).page) : [];
    if (limit !== undefined) throw new Refusal(`${cause}: with this ${what} it ${limit.message}`, limit.help);
  }
  throw new Refusal(`${cause}: its ${what} would not read back as given`, [
    'Check the value, and that the heading has no mark that contradicts it, or make this change in an editor',
  ]);
}

function setField(draft: Draft, field: Field, given: Value, style: Style, always: boolean): Draft {
  const normal = normalValue(field, given);
  const value = isEmpty(field, normal) ? null : normal;
  const parsed = taskFields.safeParse({ ...draft.content.fields, [field.key]: value ?? undefined });
  if (!parsed.success) {
    const { allowed } = KINDS[field.kind];
    throw new Refusal(`${JSON.stringify(given)} is not a valid ${field.label}`, allowed ? [allowed] : [], 'usage');
  }
  const comments = field.key === 'comments' ? commentsIn(value) : draft.content.comments;
  const content = { ...draft.content, fields: parsed.data, comments };
  const fieldOf = ({ fields, comments }: TaskContent): unknown =>
    field.key === 'comments' ? comments : fields[field.key];
  if (!always && isSame(fieldOf(content), fieldOf(draft.content))) return draft;
  const { page, layout } = layoutOf(draft.source);
  const ways =
    value === null ? waysToRemove(page, layout, field) : waysToWrite(page, layout, field, value, style.label);
  return firstThatHolds(draft, ways, content, field.label, style.ending);
}

function commentsIn(value: Value): Comment[] {
  return Array.isArray(value) ? value.filter((item) => typeof item !== 'string') : [];
}

export function normalTitle(title: string): string {
  const line = oneLine(title);
  if (line === '') throw new Refusal('A task needs a title', ['Example: "Renew the certificate"'], 'usage');
  return line;
}

function setTitle(draft: Draft, title: string, style: Style): Draft {
  const parts = readHeading(splitLines(draft.source)[0] ?? '')?.task?.parts;
  if (parts === undefined || title === draft.content.fields.title) return draft;
  const content = { ...draft.content, fields: { ...draft.content.fields, title } };
  // The old title may have been all that said that the task is finished.
  const status = FIELDS.find((field) => field.key === 'status');
  const stated =
    status &&
    content.fields.status !== 'queued' &&
    !layoutOf(draft.source).layout.spans.some((span) => span.field === status);
  const from = stated ? setField(draft, status, content.fields.status, style, true) : draft;
  const ways = [parts, { ...parts, separator: ': ' }].map((way) => [
    { start: 0, end: 1, lines: [withTitle(way, title)] },
  ]);
  return firstThatHolds(from, ways, content, 'title', style.ending);
}

/** Each write reads the task back, so the longest field goes in last. Its place in the task is the same. */
const WRITING_ORDER: Field[] = FIELDS.toSorted(
  (a, b) => Number(a.key === 'description') - Number(b.key === 'description'),
);

/** The fields in `always` are written even where they have the default value. */
export function editTask(draft: Draft, changes: Changes, style: Style, always: Field['key'][] = []): Draft {
  let edited = changes.title === undefined ? draft : setTitle(draft, normalTitle(changes.title), style);
  for (const field of WRITING_ORDER) {
    const value = changes[field.key];
    const staysEmpty = value === null && field.key !== 'comments' && edited.content.fields[field.key] === null;
    if (value !== undefined && !staysEmpty) edited = setField(edited, field, value, style, always.includes(field.key));
  }
  return edited;
}
