// How each kind of field is read, and what to tell someone whose value cannot be.
import { issueAt } from '../../../task/github-seen.ts';
import { type Comment, readTaskId, STATUSES } from '../../../task/task.ts';
import { readComment, readItems } from './items.ts';
import type { FieldKind } from './labels.ts';
import { readTime } from './words/dates.ts';
import { readDependencies } from './words/dependencies.ts';
import { readPriority } from './words/priority-words.ts';
import { meansNothing, splitRemark, withoutMarkup } from './words/spelling.ts';
import { readStatus } from './words/status-words.ts';

export type Value = string | number | string[] | Comment[] | null;

/** A value as typed: what stands after the label, and the lines below it without their indentation. */
export interface Typed {
  inline: string;
  below: string[];
}

interface Kind {
  /** How far it runs on below its label. */
  extent: 'line' | 'items' | 'text';
  /** Undefined where the value makes no sense. */
  read: (typed: Typed) => Value | undefined;
  allowed?: string;
  example: string;
}

export function textOf({ inline, below }: Typed): string {
  return below.length === 0 ? inline.trim() : [inline, ...below].join('\n').trim();
}

function itemsOf({ inline, below }: Typed): string[] {
  const items = readItems(below).map((item) => item.text);
  return meansNothing(inline) ? items : [inline.trim(), ...items];
}

/** A shell would run what backticks hold and then run its output, so a fence or a leading code span is markup. */
function commandsIn(item: string): string[] {
  const body = item.replace(/^(?:`{3,}|~{3,})[\w-]*$/gm, '').trim();
  const spans = body.startsWith('`') ? [...body.matchAll(/(`+)(.+?)\1(?!`)/gs)].map(([, , code = '']) => code) : [];
  return (spans.length > 0 ? spans : [body]).map((command) => command.trim().replace(/^\$ /, '')).filter(Boolean);
}

function line(read: (text: string) => Value, example: string, allowed: string): Kind {
  const readLine = (typed: Typed): Value | undefined => {
    const text = itemsOf(typed).join(' ');
    return text === '' ? null : (read(text) ?? undefined);
  };
  return { extent: 'line', read: readLine, example, allowed };
}

function numberLike(pattern: RegExp): (text: string) => number | null {
  return (text) => {
    const digits = pattern.exec(splitRemark(withoutMarkup(text)).value)?.[1];
    return digits === undefined ? null : Number(digits.replaceAll(',', ''));
  };
}

function agentOf(text: string): string {
  return splitRemark(withoutMarkup(text)).value.replace(/^@/, '').toLowerCase();
}

const status = line(readStatus, 'queued', `Use one of: ${STATUSES.join(', ')}`);
const word = line((text) => text.replace(/^`([^`]+)`$/, '$1'), 'site', 'Use one line of text');

export const KINDS: Record<FieldKind, Kind> = {
  // A task with no Status runs, so `Status: none` and a bare `Status:` are not taken for that.
  status: { ...status, read: (typed) => status.read(typed) ?? undefined },
  priority: line(
    readPriority,
    '2',
    'Use a whole number (lower goes first), P0 to P9, critical, high, medium, normal or low',
  ),
  count: line(numberLike(/^(\d{1,15})$/), '1', 'Use a whole number'),
  tier: line(numberLike(/^(?:tier ?)?([123])$/i), '2', 'Use one of: 1, 2, 3'),
  goal: line((text) => (/^goal$/i.test(withoutMarkup(text)) ? 'goal' : null), 'goal', 'Use goal, or leave it out'),
  dollars: line(
    numberLike(/^(?:\$|usd)? ?((?:\d{1,9}|[1-9]\d{0,2}(?:,\d{3}){1,2})(?:\.\d+)?) ?(?:\$|usd|dollars?)?$/i),
    '20',
    'Use a number of dollars',
  ),
  date: line(
    readTime,
    '2026-04-11T21:15:00Z',
    'Write the year first, as in 2026-04-11. A time with no zone is in the timezone of crewtab.yaml',
  ),
  agent: line(agentOf, 'riley', "Use an agent's name"),
  word,
  // An empty Project is the team's only project, so `none` has a meaning of its own.
  project: { ...word, read: (typed) => (/^none$/i.test(withoutMarkup(textOf(typed))) ? 'none' : word.read(typed)) },
  issue: {
    extent: 'line',
    // `Source: a customer's call` is the user's own note.
    read: (typed) => (issueAt(textOf(typed)) ? textOf(typed) : undefined),
    example: 'https://github.com/acme/site/issues/7',
  },
  id: line((text) => readTaskId(withoutMarkup(text)), 'TASK-12', "Use a task's ID"),
  ids: {
    extent: 'items',
    read: (typed) => readDependencies(itemsOf(typed)) ?? undefined,
    allowed: 'Use task IDs with commas between them, or "none". Put any other cause in a Blocked Reason',
    example: 'TASK-12, TASK-14',
  },
  text: {
    extent: 'text',
    read: (typed) => (typed.below.length === 0 && meansNothing(typed.inline) ? null : textOf(typed) || null),
    example: 'some text',
  },
  list: { extent: 'items', read: itemsOf, example: 'one item, or a list below the label' },
  commands: {
    extent: 'items',
    read: (typed) => itemsOf(typed).flatMap(commandsIn),
    example: 'npm test',
  },
  comments: { extent: 'items', read: (typed) => itemsOf(typed).map(readComment), example: 'some text' },
};

export function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
