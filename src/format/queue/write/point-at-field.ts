// Moves a problem that was found across queues from its task's heading to the value that it is about.
import type { FieldProblem } from '../../../schedule/cross-check.ts';
import type { Problem } from '../../../task/problem.ts';
import { readTaskId } from '../../../task/task.ts';
import { valueColumn } from '../read/findings.ts';
import { splitLines } from '../read/lines.ts';
import { LIMITS } from '../read/parsed-queue.ts';
import { layoutOf } from './edit-task.ts';

export function pointAtField({ about, ...problem }: FieldProblem, text: string): Problem {
  if (about === undefined) return problem;
  const lines = splitLines(text.replace(/^\uFEFF/, '')).slice(problem.line - 1, problem.line + LIMITS.taskLines);
  const span = layoutOf(lines.join('\n')).layout.spans.find(({ field }) => field.key === about.field);
  if (span === undefined) return problem;
  for (let at = span.start; at < span.end; at++) {
    const named = [...(lines[at] ?? '').matchAll(/task[ _#-]*\d+/gi)].find(([id]) => readTaskId(id) === about.id);
    if (named) return { ...problem, line: problem.line + at, column: named.index + 1 };
  }
  return { ...problem, line: problem.line + span.start, column: valueColumn(span.label) };
}
