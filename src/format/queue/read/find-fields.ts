// Finds where a task ends, and which of its lines each known field takes up.

import { readHeading } from './heading.ts';
import { contentColumn, type Field, type FieldKey, type LabelLine, readLabel, splitLabelLine } from './labels.ts';
import { dedent, indentOf, isBlank } from './lines.ts';
import { BLANK_ROW, type Row } from './outline.ts';
import { KINDS, type Typed, textOf, type Value } from './values.ts';
import { namesATask } from './words/dependencies.ts';
import { readStatus } from './words/status-words.ts';

export interface Page {
  lines: string[];
  rows: Row[];
}

export interface Span {
  field: Field;
  /** Null where the label is a heading, such as `### Description`. */
  label: LabelLine | null;
  start: number;
  end: number;
  typed: Typed;
  /** The indentation that was taken off `typed.below`. */
  margin: number;
  /** Undefined where it makes no sense. */
  value: Value | undefined;
}

export interface Layout {
  /** The line after the task's last. */
  end: number;
  spans: Span[];
  /** The user's own fields. */
  others: { at: number; label: LabelLine }[];
}

/** Other subheadings, such as `### Summary`, head the user's own prose, which a write must not replace. */
const HEADING_FIELDS: FieldKey[] = ['description', 'criteria', 'status', 'priority', 'dependsOn'];

/** `TASK-1: title` with `---` or `===` below it. */
export function isUnderlinedTask({ lines, rows }: Page, at: number): boolean {
  if (rows[at]?.kind !== 'text' || rows[at].depth > 0 || !rows[at].first) return false;
  return /^(?:-{3,}|={3,})\s*$/.test(lines[at + 1] ?? '') && Boolean(readHeading(`## ${lines[at]}`)?.task?.id);
}

export function headingAt({ lines, rows }: Page, at: number): ReturnType<typeof readHeading> {
  return rows[at]?.kind === 'heading' && rows[at].depth === 0 ? readHeading(lines[at] ?? '') : null;
}

function taskEnd(page: Page, level: number): number {
  const end = page.lines.findIndex((_, at) => {
    const heading = at === 0 ? null : headingAt(page, at);
    if (heading === null) return isUnderlinedTask(page, at);
    // `## Description` belongs to the task above it, while `## Completed` and `## Summary` head a part of the file.
    const key = heading.level === level ? readLabel(heading.text)?.field.key : undefined;
    return heading.level <= level && key !== 'description' && key !== 'criteria';
  });
  return end < 0 ? page.lines.length : end;
}

/** A label in a nested item or further down an item belongs to that item, and not to the task. */
function labelAt({ lines, rows }: Page, at: number, nestedToo = false): LabelLine | null {
  const row = rows[at] ?? BLANK_ROW;
  const line = lines[at] ?? '';
  if (row.kind !== 'text') return null;
  return nestedToo || row.depth === 0 || (row.item && row.depth === 1) || indentOf(line) < 2
    ? splitLabelLine(line)
    : null;
}

/** Whether a line that is not indented under a field's label starts something else. */
function interrupts(page: Page, at: number, own: LabelLine | null, afterGap: boolean): boolean {
  const row = page.rows[at] ?? BLANK_ROW;
  if (row.depth === 0 && (row.kind === 'heading' || row.kind === 'rule')) return true;
  const label = labelAt(page, at);
  if (label === null) return false;
  const known = readLabel(label.name);
  const inList = contentColumn(label) > 0;
  // Below a bare `Acceptance Criteria:`, the item `- Status: 200 is returned` is a criterion.
  if (inList && (own === null || contentColumn(own) === 0)) {
    if (known === null || known.loose) return false;
    const { extent, read } = KINDS[known.field.kind];
    return (
      label.open !== '' ||
      readStatus(label.value) !== null ||
      (extent !== 'text' && read({ inline: label.value, below: [] }) !== undefined)
    );
  }
  return known?.loose === false || (own !== null && (label.open !== '' || inList || !afterGap));
}

function valueEnd(page: Page, start: number, limit: number, field: Field, label: LabelLine | null): number {
  const { extent } = KINDS[field.kind];
  const column = label === null ? 0 : contentColumn(label);
  const bare = label === null || label.value === '';
  const short = extent === 'line' || field.kind === 'ids';
  let nested = false;
  let end = start + 1;
  if (extent === 'line' && !bare) return end;
  for (let at = end; at < limit; at++) {
    const line = page.lines[at] ?? '';
    if (isBlank(line)) continue;
    const row = page.rows[at] ?? BLANK_ROW;
    const afterGap = at > end;
    const isFirst = end === start + 1;
    if (column > 0 && indentOf(line) >= column) {
      if (short && (row.kind === 'heading' || readLabel(labelAt(page, at, true)?.name ?? ''))) break;
      nested = true;
    } else if (interrupts(page, at, label, afterGap)) break;
    else if (extent === 'line') {
      if (label !== null && (afterGap || row.item)) break;
    } else if (bare && !nested) {
      const startsList = isFirst && (label === null || !afterGap);
      if (extent === 'items' && row.depth === 0 && !(row.kind === 'text' && (startsList || !afterGap))) break;
      if (extent === 'text' && column > 0 && row.item && isFirst) break;
    } else {
      const wraps = !afterGap && row.kind === 'text' && (column === 0 || !row.item);
      if (!wraps || (short && !page.lines[end - 1]?.trimEnd().endsWith(','))) break;
    }
    end = at + 1;
    if (extent === 'line') break;
  }
  return end;
}

function spanAt(page: Page, start: number, limit: number, field: Field, label: LabelLine | null): Span {
  const end = valueEnd(page, start, limit, field, label);
  const below = page.lines.slice(start + 1, end);
  const runsOn = label !== null && label.value !== '' && KINDS[field.kind].extent === 'text';
  const margin = runsOn ? contentColumn(label) : indentOf(below.find((line) => !isBlank(line)) ?? '');
  // Spaces after a text's first line are part of it when more lines follow.
  const inline = label === null ? '' : label.value + (runsOn && label.trail.trim() === '' ? label.trail : '');
  const typed = { inline, below: dedent(below, margin) };
  return { field, label, start, end, typed, margin, value: KINDS[field.kind].read(typed) };
}

export function findFields(page: Page, level: number): Layout {
  const layout: Layout = { end: taskEnd(page, level), spans: [], others: [] };
  let firstSubheading = layout.end;
  for (let at = 1; at < layout.end; at++) {
    const heading = headingAt(page, at);
    const label = labelAt(page, at, layout.spans.at(-1)?.end === at);
    const known = label === null && heading === null ? null : readLabel(label?.name ?? heading?.text ?? '');
    if (known === null || (label === null && !HEADING_FIELDS.includes(known.field.key))) {
      if (label !== null) layout.others.push({ at, label });
      if (heading !== null) firstSubheading = Math.min(firstSubheading, at);
      continue;
    }
    // A second `Status:` under `### Step 2` is about that step.
    const repeated = layout.spans.some((span) => span.field === known.field && span.start < firstSubheading);
    if (repeated && at > firstSubheading) continue;
    const span = spanAt(page, at, layout.end, known.field, label);
    const namesTask = known.field.kind === 'ids' && namesATask(textOf(span.typed));
    if (span.value === undefined && (known.loose || label === null) && !namesTask) continue;
    layout.spans.push(span);
    at = span.end - 1;
  }
  return layout;
}
