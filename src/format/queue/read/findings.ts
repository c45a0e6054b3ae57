// What can be wrong inside one task, in words for the person who typed it.
import { isFinished, type TaskFields } from '../../../task/task.ts';
import type { Layout, Page, Span } from './find-fields.ts';
import type { TaskHeading } from './heading.ts';
import { type Field, joinLabelLine, type LabelLine, nearestLabel } from './labels.ts';
import { isNestedTooDeep } from './line-shape.ts';
import { type Finding, LIMITS } from './parsed-queue.ts';
import { isSame, KINDS, textOf } from './values.ts';
import { readDate } from './words/dates.ts';
import { FOREIGN_STATUS_LABELS, nearestStatus, readStatus } from './words/status-words.ts';

export const STATUS_HELP: string[] = [KINDS.status.allowed ?? '', 'Example: - **Status**: completed'];

const QUOTED_LENGTH = 60;

export function error(at: number, message: string, help: string[], column = 1): Finding {
  return { at, column, message, help, severity: 'error' };
}

export function quote(text: string): string {
  return JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text);
}

function helpFor({ label, kind }: Field): string[] {
  const { allowed, example } = KINDS[kind];
  return [...(allowed === undefined ? [] : [allowed]), `Example: - **${label}**: ${example}`];
}

export function valueColumn(label: LabelLine | null): number {
  return label === null ? 1 : (label.bullet + label.open + label.name + label.close + label.gap).length + 1;
}

export function badValue({ field, label, start, typed }: Span): Finding {
  const text = textOf(typed);
  const date = field.kind === 'date' ? readDate(text) : {};
  const fault = 'fault' in date && date.fault === 'ambiguous' ? 'ambiguous' : 'unreadable';
  const what = field.kind === 'status' ? 'unknown status' : `${fault} ${field.label}`;
  const finding = error(start, `has an ${what} ${quote(text)}`, helpFor(field), valueColumn(label));
  const meant = field.kind === 'status' && label?.value ? nearestStatus(text) : null;
  return label === null || meant === null ? finding : { ...finding, mended: joinLabelLine({ ...label, value: meant }) };
}

export function disagreement(first: Span, second: Span): Finding {
  const values = `${quote(textOf(first.typed))} and ${quote(textOf(second.typed))}`;
  const message = `has two values for ${first.field.label}: ${values}`;
  return error(second.start, message, ['Keep one of them', ...helpFor(first.field)], valueColumn(second.label));
}

export function misspeltLabels({ others, spans }: Layout): Finding[] {
  return others.flatMap(({ at, label }): Finding[] => {
    const field = nearestLabel(label.name);
    if (field === null) return [];
    const message = `has the label ${quote(label.name)}, which looks like a misspelt "${field.label}"`;
    const help = [
      `Spell it "${field.label}", or give a field of your own a name less like it`,
      ...helpFor(field).slice(-1),
    ];
    const finding = error(at, message, help, (label.bullet + label.open).length + 1);
    const value = KINDS[field.kind].read({ inline: label.value, below: [] });
    const fits = spans.every((span) => span.field !== field || isSame(span.value, value));
    const mended = fits ? { mended: joinLabelLine({ ...label, name: field.label }) } : {};
    return [{ ...finding, ...mended, severity: field.decisive ? 'error' : 'warning' }];
  });
}

export function pastLimits({ lines, rows }: Page): Finding[] {
  const findings: Finding[] = [];
  const excess = rows.findIndex((row) => row.kind === 'excess');
  const deep = lines.findIndex(isNestedTooDeep);
  const help = ['Move that text to a file of its own, and name the file here'];
  if (excess >= 0) findings.push(error(excess, `is longer than the limit of ${LIMITS.taskLines} lines`, help));
  if (deep >= 0) findings.push(error(deep, `nests lists or quotes past the limit of ${LIMITS.nesting} columns`, help));
  return findings;
}

const STATUS_ASIDE = /(?<![\p{L}\p{N}])status[*_`]{0,2}[ \t]{0,40}(?:[:|=—–-]|(?<=\*\*))([^|<]{1,60})/iu;
const FOREIGN_ASIDE = new RegExp(
  `^[\\s*_-]{0,12}(?:${FOREIGN_STATUS_LABELS.replaceAll(', ', '|')})[*_ ]{0,4}[:：](.{1,60})`,
  'iu',
);
const DONE_ALONE =
  /^[^\p{L}\p{N}]{0,12}(?:done|completed?|finished|cancell?ed)(?:[^\p{L}]{1,6}(?:yes|true|on))?[^\p{L}]{0,30}$/iu;

function tellsOfStatus(line: string): boolean {
  const aside = STATUS_ASIDE.exec(line)?.[1] ?? FOREIGN_ASIDE.exec(line)?.[1];
  if (aside !== undefined) return readStatus(aside.replace(/^[\s*_:]+/, '')) !== 'queued';
  // `P0 | ✅ DONE | 3h` gives its values without labels. A row of a table is about something else.
  const cells = line.trimStart().startsWith('|') ? [line] : line.split(/[|·•]/);
  const saysDone = (cell: string): boolean =>
    cell.trim() === '✅' || (DONE_ALONE.test(cell.replace(/\[x\]/i, '')) && !cell.includes('[ ]'));
  return cells.some(saysDone) || /^\W{0,8}status\W{0,8}$/i.test(line);
}

/** A task with no Status is queued, so one that looks finished in any other way must not pass for that. */
export function doubtfulStatus(page: Page, layout: Layout, heading: TaskHeading, fields: TaskFields): Finding[] {
  if (isFinished(fields)) return [];
  const stated = layout.spans.some((span) => span.field.key === 'status');
  if (heading.mark === 'held') {
    // One that waits only for other tasks would start when they complete.
    if (fields.status === 'blocked' && (fields.blockedReason !== null || fields.dependsOn.length === 0)) return [];
    const help = [
      'If so, give it the Status blocked with a Blocked Reason, or cancelled. In a plan, delete the step',
      'If not, take those words out, or end the heading with <!-- as typed -->',
    ];
    return [error(0, 'has a title that may say that it is not to start', help)];
  }
  if (heading.mark === 'unclear') {
    const help = ['If so, give it the Status completed or cancelled', 'If not, end the heading with <!-- as typed -->'];
    return [error(0, 'has a title that may say that it is finished', help)];
  }
  if (heading.mark !== null) {
    const said = stated ? `its Status is ${fields.status}` : 'has no Status';
    return [error(0, `is marked as finished in its heading, but ${said}`, STATUS_HELP)];
  }
  if (stated) return [];
  const sign = layout.spans.find((span) => span.field.key === 'completedAt' && span.value !== null);
  if (sign !== undefined) return [error(sign.start, 'has a Completed At, but no Status', STATUS_HELP)];
  const texts = layout.spans.filter((span) => KINDS[span.field.kind].extent !== 'line');
  const at = page.lines.findIndex((line, at) => {
    if (at === 0 || at >= layout.end || texts.some((span) => span.start <= at && at < span.end)) return false;
    return page.rows[at]?.kind !== 'fence' && tellsOfStatus(line);
  });
  return at < 0 ? [] : [error(at, 'seems to give its status here, but has no Status field', STATUS_HELP)];
}
