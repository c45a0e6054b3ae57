// Reads one block: a task, and whatever stands between it and the next.
import * as z from 'zod/mini';
import { type Status, taskFields } from '../../../task/task.ts';
import { coveredHeadings } from './covered-headings.ts';
import { findFields, headingAt, type Layout, type Page, type Span } from './find-fields.ts';
import { badValue, disagreement, doubtfulStatus, error, misspeltLabels, pastLimits, quote } from './findings.ts';
import type { Heading, TaskHeading } from './heading.ts';
import { type FieldKey, readLabel, splitLabelLine } from './labels.ts';
import { isBlank, splitLines } from './lines.ts';
import { outline } from './outline.ts';
import type { Block, Finding, TaskContent } from './parsed-queue.ts';
import { strayCheckboxes } from './stray-checkboxes.ts';
import { isSame, KINDS } from './values.ts';
import { setsAside } from './words/hold-mark.ts';
import { readStatus } from './words/status-words.ts';

const comments = z._default(
  z.array(z.object({ at: z.nullable(z.string()), by: z.nullable(z.string()), text: z.string() })),
  () => [],
);

/** A field that is given twice adds up if it is a list or a text, and must otherwise agree. */
function gatherValues(spans: Span[], findings: Finding[]): Partial<Record<FieldKey, unknown>> {
  const values: Partial<Record<FieldKey, unknown>> = {};
  for (const span of spans) {
    const { field, value } = span;
    const earlier = values[field.key];
    if (value === undefined) findings.push(badValue(span));
    else if (value === null || isSame(earlier, value)) continue;
    else if (earlier === undefined) values[field.key] = value;
    else if (Array.isArray(earlier) && Array.isArray(value)) values[field.key] = [...new Set([...earlier, ...value])];
    else if (KINDS[field.kind].extent === 'text') values[field.key] = `${earlier}\n\n${value}`.trim();
    else
      findings.push(
        disagreement(spans.find((other) => other.value === earlier && other.field === field) ?? span, span),
      );
  }
  return values;
}

/** The line after the task's last words: blank lines and a rule between tasks are not among them. */
export function wordsEnd({ lines, rows }: Page, end: number): number {
  let at = end;
  while (at > 1 && (isBlank(lines[at - 1]) || (rows[at - 1]?.kind === 'rule' && rows[at - 1]?.depth === 0))) at--;
  return at;
}

function notesOf(page: Page, { spans, end }: Layout): string {
  const starts = [1, ...spans.map((span) => span.end)];
  return starts
    .map((start, index) => page.lines.slice(start, spans[index]?.start ?? wordsEnd(page, end)))
    .map((lines) =>
      lines
        .slice(lines.findIndex((line) => !isBlank(line)))
        .join('\n')
        .trimEnd(),
    )
    .filter((text) => text !== '')
    .join('\n\n');
}

function readContent(page: Page, layout: Layout, heading: TaskHeading, findings: Finding[]): TaskContent | null {
  const values = gatherValues(layout.spans, findings);
  findings.push(...misspeltLabels(layout));
  if (heading.title === '') {
    findings.push(error(0, 'has no title', [`Example: ## ${heading.id ?? 'TASK'}: Renew the certificate`]));
  }
  if (findings.some((finding) => finding.severity === 'error')) return null;
  const marked = heading.mark === 'completed' || heading.mark === 'cancelled' ? heading.mark : null;
  const parsed = taskFields.safeParse({ status: marked ?? undefined, ...values, title: heading.title });
  if (!parsed.success) {
    const keys = parsed.error.issues.map((issue) => issue.path[0]);
    findings.push(...layout.spans.filter((span) => keys.includes(span.field.key)).map(badValue));
    return null;
  }
  // A goal's budget that cannot be read must not pass for none.
  const isBudget = (line: string, at: number): boolean =>
    at < layout.end &&
    !layout.spans.some((span) => span.start <= at && at < span.end) &&
    readLabel(splitLabelLine(line)?.name ?? '')?.field.key === 'budgetUsd';
  const budgetAt = parsed.data.kind === 'goal' ? page.lines.findIndex(isBudget) : -1;
  if (budgetAt >= 0) {
    findings.push(error(budgetAt, 'has a Budget that is no number of dollars', ['Example: - **Budget**: 20']));
    return null;
  }
  const doubts = doubtfulStatus(page, layout, heading, parsed.data);
  findings.push(...doubts);
  if (doubts.length > 0) return null;
  return { fields: parsed.data, comments: comments.parse(values.comments), notes: notesOf(page, layout) };
}

/** An open fence or comment may have swallowed some of the task's own fields. */
function swallowedFields(page: Page, start: number, end: number): Finding[] {
  const at = page.lines.findIndex((line, at) => {
    return at > start && at < end && readLabel(splitLabelLine(line)?.name ?? '')?.field.decisive;
  });
  return at < 0
    ? []
    : [error(at, 'has a field inside a fence or comment that was left open', ['Close it above this line'])];
}

const sectionStatus = (text: string): Status | 'set aside' | null =>
  readStatus(text.replace(/ tasks$/i, '')) ?? (setsAside(text) ? 'set aside' : null);

function sectionsOf(page: Page, start: number): Block['sections'] {
  return page.lines.flatMap((_, at) => {
    const heading = at < start ? null : headingAt(page, at);
    return heading === null ? [] : [{ level: heading.level, status: sectionStatus(heading.text) }];
  });
}

const TEMPLATE = /^\W{0,8}task-(?:x+|n+|id|#+|\?+|<\w+>)(?!\w)|\btemplate$/i;

/** Whether a status or a priority is given between this heading and the next. */
function hasFieldBelow(page: Page, at: number): boolean {
  for (let next = at + 1; next < page.lines.length && headingAt(page, next) === null; next++) {
    const label = page.rows[next]?.kind === 'fence' ? null : splitLabelLine(page.lines[next] ?? '');
    const key = label && readLabel(label.name)?.field.key;
    if (label && key === 'status' && readStatus(label.value) !== null) return true;
    if (label && key === 'priority' && /^\W*P?\d+\W*$/i.test(label.value)) return true;
  }
  return false;
}

const IGNORED = { severity: 'warning', ignored: true } as const;

/** A heading of a few words that heads no task may be meant as one. A comment at its end says that it is not. */
function plainHeading(page: Page, at: number, { text, level }: Heading): Finding[] {
  const next = page.lines.findIndex((_, other) => other > at && headingAt(page, other) !== null);
  const hasProse = page.rows.slice(at + 1, next < 0 ? undefined : next).some(({ kind }) => kind === 'text');
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length;
  if (words < (hasProse ? 2 : 3) || text.endsWith('-->') || sectionStatus(text) !== null) return [];
  const help = [
    `To make it one, write: ## TASK: ${text.slice(0, 200)}`,
    'If it heads notes, end it with <!-- not a task -->',
  ];
  const finding = error(at, `this heading is not a task, so nobody will start it: ${quote(text)}`, help);
  return [{ ...finding, ...IGNORED, unlessOver: level }];
}

/** `end` is where the block's own task stops. */
function nearHeadings(page: Page, end: number): Finding[] {
  return page.lines.flatMap((_, at): Finding[] => {
    const heading = headingAt(page, at);
    if (heading === null || heading.task !== null || TEMPLATE.test(heading.text)) return [];
    if (/^\W{0,8}GOAL(?:-\d+)?\W{0,3}:/.test(heading.text) && at >= end && heading.level > 1) {
      const help = ['Start the heading with TASK:, and put "- **Kind**: goal" below it'];
      return [{ ...error(at, 'this heading looks like a goal, but is not read as one', help), ...IGNORED }];
    }
    const foreign =
      at >= end &&
      heading.level > 1 &&
      (/^\W{0,8}[A-Z]{1,9}-\d+ ?[:—–-] |^TASK \p{L}\p{Ll}/u.test(heading.text) || hasFieldBelow(page, at));
    if (!foreign && !/^\W{0,8}task\W{0,3}\d/i.test(heading.text))
      return at >= end && heading.level > 1 ? plainHeading(page, at, heading) : [];
    const help = [
      foreign
        ? 'Start the heading with TASK:, or bring a queue of another kind in with crewtab import'
        : 'A task has a whole number and a colon',
      'Example: ## TASK-12: Renew the certificate',
    ];
    return [{ ...error(at, 'this heading looks like a task, but is not read as one', help), ...IGNORED }];
  });
}

export function readBlock(source: string): Block {
  const lines = splitLines(source);
  const { rows, opener } = outline(lines);
  const page = { lines, rows };
  // Most HTML blocks end at the next blank line.
  const staysOpen = opener !== null && outline([''], opener).opener !== null;
  const openAt = staysOpen ? rows.findLastIndex((row) => row.first) : null;
  const heading = headingAt(page, 0);
  const layout = heading?.task ? findFields(page, heading.level) : { end: 0, spans: [], others: [] };
  const covered = coveredHeadings(page, layout.spans, openAt);
  const findings = [...pastLimits(page), ...nearHeadings(page, layout.end), ...strayCheckboxes(page, layout)];
  const block = {
    lineCount: lines.length,
    task: null,
    findings,
    covered,
    openAt,
    sections: sectionsOf(page, layout.end),
  };
  if (!heading?.task) return block;

  const hidden = covered.find(({ meant }) => !meant);
  const coverAt = hidden?.coverAt ?? openAt;
  if (coverAt !== null)
    findings.push(...swallowedFields(page, coverAt, Math.min(hidden?.at ?? layout.end, layout.end)));
  const { id, title } = heading.task;
  const content = readContent(page, layout, heading.task, findings);
  const statesStatus = heading.task.mark !== null || layout.spans.some((span) => span.field.key === 'status');
  return { ...block, task: { id, title, level: heading.level, end: layout.end, statesStatus, content } };
}
