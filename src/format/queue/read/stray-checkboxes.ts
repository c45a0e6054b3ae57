// An open checkbox that was probably meant as a task. Nothing would ever start it.
import type { Layout, Page } from './find-fields.ts';
import { error, quote } from './findings.ts';
import { isBlank } from './lines.ts';
import type { Finding } from './parsed-queue.ts';

export const CHECKBOX: RegExp = /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)?\[([ xX]?)\]\s+(\S.*)/;

/** Outside any task, or straight after a task's fields. Below its heading or its prose, a checklist is its steps. */
export function strayCheckboxes({ lines, rows }: Page, { spans, end }: Layout): Finding[] {
  const findings: Finding[] = [];
  let afterField = false;
  for (const [at, line] of lines.entries()) {
    const row = rows[at];
    if (spans.some((span) => span.start <= at && at < span.end)) afterField = true;
    else if (!isBlank(line) && row?.kind !== 'rule' && (row?.item || row?.depth === 0)) {
      const [, tick, title] = (row.kind === 'text' && CHECKBOX.exec(line)) || [];
      if (title === undefined) afterField = false;
      else if (tick?.trim() === '' && (afterField || at >= end)) {
        const help = [`To make it one, write it as a heading: ## TASK: ${title.trim().slice(0, 200)}`];
        if (at < end) help.push('If it is a step of the task above, put a line such as "Steps:" over it');
        const message = `this checkbox is not a task, so nobody will start it: ${quote(title.trim())}`;
        findings.push({ ...error(at, message, help), severity: 'warning', ignored: true });
      }
    }
  }
  return findings;
}
