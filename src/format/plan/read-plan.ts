// format/plan/: a goal's plan. It is a queue whose tasks are called steps, so the queue's own reader reads it.
import type { Problem } from '../../task/problem.ts';
import { type Task, type TaskFields, taskFields, taskId } from '../../task/task.ts';
import { readHeading } from '../queue/read/heading.ts';
import { FIELDS, readLabel, splitLabelLine } from '../queue/read/labels.ts';
import { indentOf, isBlank, splitLines } from '../queue/read/lines.ts';
import { outline } from '../queue/read/outline.ts';
import { parseQueue } from '../queue/read/parse-queue.ts';
import { splitQueue } from '../queue/read/split-queue.ts';
import { isSame, KINDS } from '../queue/read/values.ts';

const STEP_FIELDS = ['priority', 'description', 'criteria', 'verify', 'dependsOn', 'project', 'reviewer'] as const;

/** Its `id` is `STEP-1`, and it may depend on steps and on tasks. */
export interface PlanStep extends Pick<Task, 'id' | 'title' | 'line' | (typeof STEP_FIELDS)[number]> {
  agent: string;
}

export interface Plan {
  /** All that is no step: what stands above the first, and any section between or after them. */
  approach: string;
  steps: PlanStep[];
  problems: Problem[];
}

/** While it is read, STEP-1 is the task with this number plus one. */
const OFFSET: number = 900_000_000;
const asTask = (digits: string): string => taskId(OFFSET + Number(digits));
const asSteps = (text: string): string => text.replace(/TASK-900(\d{6})/g, (_, digits) => `STEP-${Number(digits)}`);

const HEADING = /^( {0,3}#{1,6}[ \t]*[*_`]{0,2})step(?:[ _#‑–-]{0,3}(\d{1,5})(?!\d|\.\d)|(?= ?[:：]))/i;
const NAMED = /\bsteps?[ _#‑–-]{0,3}(\d{1,5})\b/gi;
const ONLY_NUMBERS = /^(?:steps?|and|[\d\s,;&#*_`-])*$/i;

/** In a plan, a bare number is a step. */
function withStepsAsTasks(value: string): string {
  const named = ONLY_NUMBERS.test(value) ? /(?:steps?[ _#-]{0,3}|#)?(\d{1,5})(?!\d)/gi : NAMED;
  return value.replace(named, (_, digits) => asTask(digits));
}

/** Only headings and dependencies change: a command may well name a file `step-1.test.js`. */
function asQueue(lines: string[]): string[] {
  let unused = Math.max(0, ...lines.map((line) => Number(HEADING.exec(line)?.[2] ?? 0)));
  let listedUnder: number | null = null;
  return lines.map((line) => {
    const label = splitLabelLine(line);
    if (label && readLabel(label.name)?.field.key === 'dependsOn') {
      listedUnder = label.bullet.trim() === '' ? -1 : indentOf(line);
      const start = line.length - label.value.length - label.trail.length;
      return line.slice(0, start) + withStepsAsTasks(line.slice(start));
    }
    const isItem = listedUnder !== null && indentOf(line) > listedUnder && /^\s*[-*+] /.test(line);
    if (isItem) return withStepsAsTasks(line);
    if (!isBlank(line)) listedUnder = null;
    return line.replace(HEADING, (_, before, digits) => before + asTask(digits ?? String(++unused)));
  });
}

const namesAgent = (line: string): boolean =>
  /^(?:agent|assignee|assigned to)$/i.test(splitLabelLine(line)?.name ?? '');

/** A queue has no such field, since its file says whose it is. */
function takeAgent(notes: string): { agent: string; rest: string } {
  const lines = splitLines(notes);
  const at = lines.findIndex(namesAgent);
  const agent = KINDS.agent.read({ inline: splitLabelLine(lines[at] ?? '')?.value ?? '', below: [] });
  const rest = lines.filter((_, index) => index !== at).join('\n');
  return { agent: typeof agent === 'string' ? agent : '', rest: rest.trim() };
}

function readStep(task: Task): PlanStep {
  const { title, line, priority, project, reviewer, verify } = task;
  const { agent, rest } = takeAgent(task.notes);
  return {
    ...{ id: asSteps(task.id), title, line, agent, priority, project, reviewer },
    description: asSteps([task.description, rest].filter(Boolean).join('\n\n')),
    criteria: task.criteria.map(asSteps),
    verify,
    dependsOn: task.dependsOn.map(asSteps),
  };
}

/** What a task may say and a step may not. It would otherwise be dropped in silence. */
function strayFields(task: Task): string[] {
  const blank: TaskFields & Pick<Task, 'comments'> = { ...taskFields.parse({ title: task.title }), comments: [] };
  const isStray = (key: keyof typeof blank): boolean =>
    !STEP_FIELDS.some((own) => own === key) && !isSame(task[key], blank[key]);
  return FIELDS.filter(({ key }) => isStray(key)).map(({ label }) => label);
}

interface Stretch {
  /** Of its first line, from 1. */
  line: number;
  lines: string[];
  isStep: boolean;
}

/** The steps, and the prose before, between and after them. */
function stretchesOf(lines: string[], queue: string): Stretch[] {
  return splitQueue(queue, new Map()).parts.flatMap(({ line, block: { task, lineCount } }) => {
    const own = lines.slice(line - 1, line - 1 + lineCount);
    const end = task?.end ?? 0;
    return [
      { line, lines: own.slice(0, end), isStep: true },
      { line: line + end, lines: own.slice(end), isStep: false },
    ];
  });
}

/** The lines of the headings that are no step, and yet have an agent of their own. */
function unreadSteps({ line, lines, isStep }: Stretch): number[] {
  const { rows } = outline(lines);
  const agents = lines.flatMap((text, at) => (rows[at]?.kind !== 'fence' && namesAgent(text) ? [at] : []));
  return agents.slice(isStep ? 1 : 0).flatMap((agent) => {
    const heading = rows.findLastIndex((row, at) => at < agent && row.kind === 'heading');
    return heading > (isStep ? (agents[0] ?? 0) : -1) && readHeading(lines[heading] ?? '')?.level !== 1
      ? [line + heading]
      : [];
  });
}

/** A heading such as `## Phase 2` only groups steps. */
const saysSomething = (lines: string[]): boolean =>
  lines.some((line) => /\p{L}/u.test(line) && readHeading(line) === null);

const NOT_A_STEP: string = 'this heading looks like a step, but is not read as one';
const STEP_EXAMPLE: string = 'Example: ## STEP-1: Add the refunds table';

export function readPlan(text: string, path: string): Plan {
  const lines = splitLines(text.replace(/^\uFEFF/, ''));
  const source = `${asQueue(lines).join('\n')}\n`;
  const queue = parseQueue(source, { path, agent: '' });
  const stretches = queue.unreadable === null ? stretchesOf(lines, source) : [];
  const at = (line: number, message: string, ...help: string[]): Problem => {
    return { path, line, column: 1, message, help, severity: 'error' };
  };
  // A warning of a queue's is about text that would be lost, which a plan cannot afford.
  const problems = queue.problems.map(({ line, message, help, ...problem }) => {
    const isHeading = queue.ignored.some((one) => one.line === line) && /^\s*#/.test(lines[line - 1] ?? '');
    if (isHeading) return at(line, NOT_A_STEP, STEP_EXAMPLE);
    return { ...problem, task: undefined, line, message: asSteps(message), help };
  });
  for (const [index, line] of lines.entries()) {
    if (/^ {0,3}#{1,6}[ \t]*STEP-\d/.test(line) && !HEADING.test(line))
      problems.push(at(index + 1, 'a step has a whole number and a colon', STEP_EXAMPLE));
  }
  for (const line of new Set(stretches.flatMap(unreadSteps))) {
    if (!problems.some((problem) => problem.line === line)) problems.push(at(line, NOT_A_STEP, STEP_EXAMPLE));
  }
  if (queue.unnumbered > 0) problems.push(at(1, 'a plan has steps, and no "TASK:" headings', STEP_EXAMPLE));
  for (const task of queue.tasks) {
    const [id, stray] = [asSteps(task.id), strayFields(task)];
    if (id === task.id) problems.push(at(task.line, `${id} is a task's ID, and a plan has steps`, STEP_EXAMPLE));
    else if (stray.length > 0) {
      const help = 'Take that out. To leave a step undone, delete it.';
      problems.push(at(task.line, `${id} has a field that a step cannot have: ${stray.join(', ')}`, help));
    }
  }
  const prose = stretches.filter(({ isStep, line, lines }) => !isStep && (line === 1 || saysSomething(lines)));
  const approach = prose.map(({ lines }) => lines.join('\n').trim()).join('\n\n');
  return { approach: approach.trim(), steps: queue.tasks.map(readStep), problems };
}
