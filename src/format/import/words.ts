// The words of other people's queues, beyond those that a live queue accepts.
import { oneLine } from '../../task/notices.ts';
import type { Status } from '../../task/task.ts';
import { readLabel } from '../queue/read/labels.ts';
import { synonymTable, withoutMarkup, wordsOf } from '../queue/read/words/spelling.ts';
import { FOREIGN_STATUS_LABELS, readStatus } from '../queue/read/words/status-words.ts';
import type { ForeignStatus } from './foreign-task.ts';

const STATUSES = synonymTable<Status>([
  ['queued', 'upcoming, queue, remaining, outstanding, next steps, offen, pendiente, à faire, chưa làm, 待办'],
  ['in-progress', 'current, now, in flight, in arbeit, en curso, en cours, đang làm, 进行中'],
  ['blocked', 'someday, later, icebox, parked, ideas, draft, postponed, not now, not yet, out of scope, future work'],
  ['completed', 'implemented, released, delivered, erledigt, fertig, hecho, completado, terminé, 已完成, 完了'],
  ['completed', 'hoàn thành, đã hoàn thành'],
  ['cancelled', 'rejected, superseded, duplicate, not planned'],
]);

export type Label = 'id' | 'title' | 'blocks' | 'status' | 'priority' | 'dependsOn' | 'criteria' | DateLabel;
type DateLabel = 'createdAt' | 'completedAt';

const SHARED: Label[] = ['status', 'priority', 'dependsOn', 'criteria', 'createdAt', 'completedAt'];

const LABELS = synonymTable<Label>([
  ['id', 'id, task id, key, ticket, no, nr, ref'],
  ['title', 'title, task, name, task name, item, work item, feature, issue, story, what, todo'],
  ['blocks', 'blocks, unblocks'],
  ['status', `task status, current status, ${FOREIGN_STATUS_LABELS}`],
  ['priority', 'pri, ưu tiên, priorität, prioridad, priorité, приоритет, 优先级'],
  ['dependsOn', 'phụ thuộc, abhängig von, depende de, dépend de, зависит от, 依赖'],
  ['criteria', 'success criteria, tiêu chí hoàn thành'],
  ['createdAt', 'created date'],
]);

/** The words around a status in a section's heading, as in `Recently completed tasks (12)`. */
const FILLER = /\b(?:tasks?|items?|work|issues|stories|list|recently|currently|status|\d+)\b/g;
/** Sections that explain the queue. What looks like a task in them is none. */
const GUIDANCE =
  /^(?:(?:new )?(?:task|entry|item|status|priority) )?(?:templates?|format|examples?|legend|definition of done|table of contents)$|^what .*\bmeans?$|^(?:status|priority) (?:key|values|meanings|definitions)$/;

const BOXES = synonymTable<Status>([
  ['queued', '[ ], []'],
  ['completed', '[x], [X]'],
  ['in-progress', '[/]'],
]);

export const NO_STATUS: string = 'It had no status';

export function labelOf(name: string): Label | null {
  const key = readLabel(name)?.field.key;
  return LABELS.get(wordsOf(name.normalize())) ?? SHARED.find((label) => label === key) ?? null;
}

export function statusOf(spelling: string): Status | null {
  const own = spelling.includes('?') ? undefined : STATUSES.get(wordsOf(withoutMarkup(spelling).normalize()));
  return readStatus(spelling) ?? BOXES.get(spelling) ?? own ?? null;
}

export function sectionStatus(heading: string): Status | null {
  return (
    statusOf(heading) ??
    statusOf(
      wordsOf(heading.replace(/\(.*\)/, ''))
        .replace(FILLER, '')
        .trim(),
    )
  );
}

export function isGuidance(heading: string): boolean {
  return GUIDANCE.test(wordsOf(heading));
}

/** What a task says of itself beats its section. An empty checkbox says only that it is not finished. */
export function chooseStatus(own: string[], section: string | null = null): ForeignStatus {
  const quoted = (spelling: string): string => `"${oneLine(spelling, 200)}"`;
  const unreadable = own.find((spelling) => statusOf(spelling) === null);
  if (unreadable !== undefined) return { status: null, why: `Its status ${quoted(unreadable)} could not be read` };
  const stated = own.filter((spelling) => BOXES.get(spelling) !== 'queued');
  const said = stated[0] ?? section ?? own[0];
  if (said === undefined) return { status: null, why: NO_STATUS };
  const status = said === section ? sectionStatus(said) : statusOf(said);
  const other = own.find((spelling) =>
    stated.includes(spelling) ? statusOf(spelling) !== status : status === 'completed',
  );
  if (other === undefined && status !== null) return { status, said: oneLine(said, 200) };
  return { status: null, why: `Its status was both ${quoted(said)} and ${quoted(other ?? '')}` };
}
