// Puts the blocks of a queue together into its tasks and its problems.
import type { Problem } from '../../../task/problem.ts';
import { taskNumber } from '../../../task/task.ts';
import { error, STATUS_HELP } from './findings.ts';
import {
  type Block,
  type BlockCache,
  type CoveredHeading,
  type Finding,
  type ParsedQueue,
  type QueuePlace,
  TIME_KEYS,
} from './parsed-queue.ts';
import { type Part, splitQueue } from './split-queue.ts';
import { findUnreadable } from './unreadable.ts';

const COVERS: Record<CoveredHeading['cover'], { cause: string; help: string }> = {
  fence: {
    cause: 'a code fence that was left open',
    help: 'Close the fence with a line of the same marks, such as ```',
  },
  comment: { cause: 'a comment that was left open', help: 'Close the comment with -->' },
  html: { cause: 'an HTML block', help: 'Close the HTML block, and leave a blank line after it' },
  list: { cause: 'the list above it', help: 'Take away the spaces before the heading' },
  underline: { cause: 'the way its heading is written', help: 'Start the heading with ##, as in: ## TASK-12: A title' },
};

function emptyQueue(): ParsedQueue {
  return {
    tasks: [],
    unusable: [],
    problems: [],
    ignored: [],
    zoneless: [],
    highestId: 0,
    unnumbered: 0,
    unreadable: null,
  };
}

function problemOf(
  { at, column, message, help, severity }: Finding,
  part: Part,
  path: string,
  id: string | null,
): Problem {
  return { path, line: part.line + at, column, message, help, severity, ...(id === null ? {} : { task: id }) };
}

function addTask(queue: ParsedQueue, part: Part, place: QueuePlace, sections: Block['sections'], next?: Part): void {
  const { task } = part.block;
  // In what is no agent's queue, such as a plan, any heading may head prose.
  const nextLevel = place.agent === '' ? Infinity : (next?.block.task?.level ?? 0);
  const findings = part.block.findings.filter(({ unlessOver = Infinity }) => nextLevel <= unlessOver);
  const section = sections.findLast(({ level }) => level <= (task?.level ?? 0))?.status ?? 'queued';
  const misplaced = task?.content && !task.statesStatus && section !== 'queued' && section !== 'in-progress';
  const under = `stands under a heading that says ${section}`;
  if (misplaced && place.agent === '') findings.push(error(0, under, ['Move it, or delete it to leave it undone.']));
  else if (misplaced) findings.push(error(0, `has no Status, and ${under}`, STATUS_HELP));
  const subject = task === null ? 'the text above the first task' : (task.id ?? 'the new task');
  for (const finding of findings) {
    const message = finding.message.startsWith('this ') ? finding.message : `${subject} ${finding.message}`;
    const problem = problemOf({ ...finding, message }, part, place.path, task?.id ?? null);
    queue.problems.push(problem);
    if (finding.ignored) queue.ignored.push(problem);
  }
  if (task === null) return;
  const { id, title, content } = task;
  if (id === null) {
    queue.unnumbered++;
    return;
  }
  queue.highestId = Math.max(queue.highestId, taskNumber(id));
  if (content === null || misplaced) queue.unusable.push({ id, title, line: part.line });
  else {
    const { fields, comments, notes } = content;
    queue.tasks.push({ id, ...fields, agent: place.agent, comments, notes, path: place.path, line: part.line });
  }
}

function addCovered(queue: ParsedQueue, part: Part, path: string, endsOpen: boolean): void {
  const { covered, openAt, task } = part.block;
  for (const { id, title, at, cover, coverAt, meant } of covered) {
    // One missing fence turns each later pair inside out, and the file then ends in an open one.
    const hidden = !meant || (cover === 'fence' && endsOpen && task !== null);
    if (id !== null && (hidden || cover === 'comment')) queue.highestId = Math.max(queue.highestId, taskNumber(id));
    if (!hidden) continue;
    if (id !== null) queue.unusable.push({ id, title, line: part.line + at });
    const message = `${id ?? 'a new task'} (line ${part.line + at}) is hidden by ${COVERS[cover].cause}`;
    queue.problems.push(problemOf(error(coverAt, message, [COVERS[cover].help]), part, path, id));
  }
  if (openAt !== null && !covered.some(({ coverAt }) => coverAt === openAt)) {
    const open = error(openAt, 'this fence, comment or HTML block is never closed', [
      'Close it, or it will hide any task typed below it',
    ]);
    queue.problems.push(problemOf({ ...open, severity: 'warning' }, part, path, null));
  }
}

export function assembleQueue(parts: Part[], place: QueuePlace): ParsedQueue {
  const queue = emptyQueue();
  const endsOpen = typeof parts.at(-1)?.block.openAt === 'number';
  let sections: Block['sections'] = [];
  for (const [index, part] of parts.entries()) {
    addTask(queue, part, place, sections, parts[index + 1]);
    addCovered(queue, part, place.path, endsOpen);
    for (const section of part.block.sections) {
      // Above the first task and at its level, `## Out of scope` heads prose.
      const headsProse = part.block.task === null && section.level >= (parts[index + 1]?.block.task?.level ?? 0);
      if (section.status === 'set aside' && headsProse) continue;
      const above = sections.filter(({ level }) => level < section.level);
      // `### March` under `## Done` is done too.
      sections = [...above, { ...section, status: section.status ?? above.at(-1)?.status ?? null }];
    }
  }
  queue.problems.sort((a, b) => a.line - b.line);
  return queue;
}

/** Afterwards the cache holds the blocks of this text and no others. */
export function parseQueue(text: string, place: QueuePlace, cache: BlockCache = new Map()): ParsedQueue {
  const unreadable = findUnreadable(text);
  if (unreadable !== null) {
    const { line, cause, help } = unreadable;
    const problem: Problem = { path: place.path, line, column: 1, message: cause, help, severity: 'error' };
    return { ...emptyQueue(), problems: [problem], highestId: highestMentioned(text), unreadable: cause };
  }
  const { parts, keys } = splitQueue(text, cache);
  for (const key of cache.keys()) if (!keys.has(key)) cache.delete(key);
  return withZonelessInUtc(assembleQueue(parts, place));
}

function withZonelessInUtc(queue: ParsedQueue): ParsedQueue {
  for (const [index, task] of queue.tasks.entries()) {
    for (const key of TIME_KEYS) {
      if (task[key]?.endsWith('Z') !== false) continue;
      task[key] += 'Z';
      queue.zoneless.push([index, key]);
    }
  }
  return queue;
}

/** The IDs in a file that cannot be parsed are still taken. */
function highestMentioned(text: string): number {
  let highest = 0;
  for (const [, digits] of text.matchAll(/# ?[^\w\r\n#]{0,8}task[ _#-]{0,3}(\d{1,9})/gi)) {
    highest = Math.max(highest, Number(digits));
  }
  return highest;
}
