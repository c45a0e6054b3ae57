// Puts whole tasks into a queue, and takes them out.
import { Refusal } from '../../../task/problem.ts';
import { DEFAULT_PRIORITY, type NewTask, readTaskId, taskNumber } from '../../../task/task.ts';
import { headingAt } from '../read/find-fields.ts';
import { readHeading, type TaskHeading, withNumber, withTitle } from '../read/heading.ts';
import { editLines, endsLine, linesWithEndings, splitLines } from '../read/lines.ts';
import type { BlockCache, ParsedQueue } from '../read/parsed-queue.ts';
import { joinQueue, type Part } from '../read/split-queue.ts';
import { isSame } from '../read/values.ts';
import { editTask, layoutOf, normalTitle, readDraft } from './edit-task.ts';
import { findTask, type OpenQueue, openQueue, requireReadable, styleOf } from './open-queue.ts';

const USUAL_LEVEL = 2;

/** A part's source as the task's own, and the headings and prose of the file that follow it. */
export function divide({ source, block }: Pick<Part, 'source' | 'block'>): { own: string; rest: string } {
  if (block.task?.end === block.lineCount) return { own: source, rest: '' };
  const own = linesWithEndings(source)
    .slice(0, block.task?.end ?? 0)
    .join('');
  return { own, rest: source.slice(own.length) };
}

/** The text, ready for a heading to follow it after a blank line. */
export function withGap(text: string, ending: string): string {
  if (text === '') return text;
  const closed = endsLine(text) ? text : text + ending;
  return splitLines(closed.slice(-200)).at(-1)?.trim() === '' ? closed : closed + ending;
}

function census({ tasks, unusable, unnumbered }: ParsedQueue, without: Set<string>): unknown {
  const kept = tasks.filter(({ id }) => !without.has(id));
  return [kept.map(({ id, status }) => id + status), unusable.map(({ id }) => id), unnumbered];
}

function confirmOthers(before: OpenQueue, text: string, ids: string[], cache: BlockCache): OpenQueue {
  const after = openQueue(text, cache);
  const moved = new Set(ids);
  if (isSame(census(before.parsed, moved), census(after.parsed, moved))) return after;
  throw new Refusal(`The queue was not changed: moving ${ids.join(', ')} would change how its other tasks read`, [
    'See what to mend with: crewtab lint',
  ]);
}

/** At the end, or above the task in which a fence or comment was left open. */
function insertTasks(queue: OpenQueue, sources: string[], ids: string[], cache: BlockCache): string {
  const { bom, parts, ending } = queue;
  const last = parts.at(-1);
  const open = last?.block.openAt ?? null;
  if (open !== null && parts.length === 1) {
    throw new Refusal(`No task can be added: the fence, comment or HTML block on line ${open + 1} is never closed`, [
      'Close it, then try again',
    ]);
  }
  const at = open === null ? parts.length : parts.length - 1;
  const pieces = [joinQueue('', parts.slice(0, at)), ...sources, ...parts.slice(at).map((part) => part.source)];
  const text =
    bom + pieces.map((piece, index) => (index < pieces.length - 1 ? withGap(piece, ending) : piece)).join('');
  const found = new Set(confirmOthers(queue, requireReadable(text), ids, cache).parsed.tasks.map(({ id }) => id));
  const lost = ids.find((id) => !found.has(id));
  if (lost === undefined) return text;
  throw new Refusal(`${lost} would not read back in this queue`, ['See what to mend with: crewtab lint']);
}

function headingLike({ parts }: OpenQueue): TaskHeading['parts'] {
  const model = readHeading(splitLines(parts.findLast(({ block }) => block.task?.id)?.source ?? '')[0] ?? '');
  const { word = 'TASK-', digits = '1', separator = '' } = model?.task?.parts ?? {};
  const before = `${'#'.repeat(model?.level ?? USUAL_LEVEL)} `;
  return { before, word, digits, separator: /^ ?[:—–-] $/.test(separator) ? separator : ': ', title: 'x', after: '' };
}

/** `origin` is where the task comes from, for a refusal to name. */
export function appendTasks(
  text: string,
  tasks: { id: string; fields: NewTask; origin?: string }[],
  cache: BlockCache,
): string {
  const queue = openQueue(text, cache);
  const taken = new Set([...queue.parsed.tasks, ...queue.parsed.unusable].map(({ id }) => id));
  const [heading, style] = [headingLike(queue), styleOf(queue)];
  const write = (id: string, task: NewTask, isLast: boolean): string => {
    if (taken.has(id))
      throw new Refusal(`${id} is already in this queue`, ['Give the new task another ID'], 'conflict');
    const parts = readTaskId(id) === id ? readHeading(withNumber(heading, taskNumber(id)))?.task?.parts : undefined;
    // With the blank line that will follow it, so that it is parsed in the shape that it keeps.
    const draft = parts && readDraft(withTitle(parts, normalTitle(task.title)) + queue.ending.repeat(isLast ? 1 : 2));
    if (!draft) throw new Refusal(`"${id}" is not a task's ID`, ['Example: TASK-12'], 'usage');
    const fields = { ...task, priority: task.priority ?? DEFAULT_PRIORITY, status: task.status ?? 'queued' };
    return editTask(draft, fields, style, ['priority', 'status']).source;
  };
  const sources = tasks.map(({ id, fields, origin }, at) => {
    try {
      return write(id, fields, at === tasks.length - 1);
    } catch (error) {
      throw origin && error instanceof Refusal ? new Refusal(`${origin} ${error.message}`) : error;
    }
  });
  return tasks.length === 0
    ? text
    : insertTasks(
        queue,
        sources,
        tasks.map(({ id }) => id),
        cache,
      );
}

export function appendTask(text: string, id: string, fields: NewTask, cache: BlockCache = new Map()): string {
  return appendTasks(text, [{ id, fields }], cache);
}

export function cutTasks(
  text: string,
  ids: string[],
  cache: BlockCache = new Map(),
): { text: string; blocks: string[] } {
  const queue = openQueue(text, cache);
  const cuts = new Map(
    ids.map((id) => {
      const task = findTask(queue, id);
      const { openAt, covered } = task.block;
      if (openAt === null && covered.every(({ meant }) => meant)) return [task.block, divide(task)];
      throw new Refusal(`${id} cannot be moved while it hides what follows it`, [
        'See what to close with: crewtab lint',
      ]);
    }),
  );
  const left = joinQueue(
    queue.bom,
    queue.parts.map(({ block, source }) => ({ source: cuts.get(block)?.rest ?? source })),
  );
  confirmOthers(queue, left, ids, cache);
  return { text: left, blocks: [...cuts.values()].map(({ own }) => own) };
}

/** The task's own headings move with it, so that they stay below it. */
function atLevel(source: string, shift: number, ending: string): string {
  if (shift === 0) return source;
  const { page } = layoutOf(source);
  const edits = page.lines.flatMap((line, at) => {
    const heading = headingAt(page, at);
    if (heading === null) return [];
    return [
      {
        start: at,
        end: at + 1,
        lines: [line.replace(/#+/, '#'.repeat(Math.min(6, Math.max(1, heading.level + shift))))],
      },
    ];
  });
  return editLines(source, edits, ending);
}

/** A task's source with a queue's line ending, and at its heading level unless that would change what it says. */
function fitTask(block: string, level: number | undefined, ending: string): { id: string; source: string } {
  const source = splitLines(block).join(ending) + ending;
  const draft = readDraft(source);
  const task = draft?.block.task;
  if (!draft || !task?.id)
    throw new Refusal('The text to be moved is not one usable task', ['See what to mend with: crewtab lint']);
  const shifted = readDraft(atLevel(source, (level ?? task.level) - task.level, ending));
  const fitted =
    shifted && isSame(shifted.content, draft.content) && shifted.block.task?.end === task.end ? shifted : draft;
  if (task.statesStatus) return { id: task.id, source: fitted.source };
  // With no Status of its own, it would take on that of the section in which it lands.
  const style = styleOf(openQueue(fitted.source, new Map()));
  return { id: task.id, source: editTask(fitted, { status: 'queued' }, style, ['status']).source };
}

export function pasteTasks(text: string, blocks: string[], cache: BlockCache = new Map()): string {
  const queue = openQueue(text, cache);
  if (blocks.length === 0) return text;
  const tasks = blocks.map((block) => fitTask(block, queue.parts.at(-1)?.block.task?.level, queue.ending));
  return insertTasks(
    queue,
    tasks.map(({ source }) => source),
    tasks.map(({ id }) => id),
    cache,
  );
}
