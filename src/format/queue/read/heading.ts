// A task's heading: its ID, its title, and any mark that says it is finished or set aside.
import { type Status, taskId } from '../../../task/task.ts';
import { finishedMark } from './words/finished-mark.ts';
import { holdMark } from './words/hold-mark.ts';
import { readStatus } from './words/status-words.ts';

export interface TaskHeading {
  id: string | null;
  title: string;
  /** The line in parts. `digits` is empty until the task is numbered. */
  parts: { before: string; word: string; digits: string; separator: string; title: string; after: string };
  /** Struck through could be completed or cancelled, and an unclear mark could be part of the title. */
  mark: Status | 'struck' | 'unclear' | 'held' | null;
}

export interface Heading {
  level: number;
  text: string;
  task: TaskHeading | null;
}

/** Ends a title that would otherwise be read as something more than text, such as one that ends in ✅ or `#`. */
const AS_TYPED = ' <!-- as typed -->';

const HASHES = /^ {0,3}(#{1,6})(?!#)[ \t]*/;
const ORNAMENT = String.raw`((?:\[[a-z -]{1,12}\]|[^\p{L}\p{N}]){0,16}?)`;
const CLOSE = String.raw`[*_~\x60\]]{0,4}`;
const NUMBERED = new RegExp(
  String.raw`^${ORNAMENT}(task[ \xA0_#‑–-]{0,3})(0{0,9}\d{1,9})(${CLOSE}(?:[ \t\xA0]{0,9}(?:[:：—–|]|(?:--?|\.)(?!\d))(?:(?:\*\*|__)(?= ))?|(?<=-\d+${CLOSE})(?=\s)|(?=\s*$))[ \t\xA0]*)`,
  'iu',
);
const UNNUMBERED = new RegExp(
  String.raw`^${ORNAMENT}(task)()(${CLOSE}(?:[ \xA0]?[:：]|[ \xA0]?[—–]| --? )[ \t\xA0]*)`,
  'iu',
);
const TICK = /^[✅✔☑✓]|[✅✔☑✓]\uFE0F?$|^\[x\]/iu;
const TAGS = [/^[[(]([a-z' -]{2,12})[\])]/i, /[[(]([a-z' -]{2,12})[\])]$/i, /[—–-] ([A-Z]{4,12})$/];

function markOf(ornament: string, title: string): TaskHeading['mark'] {
  const texts = [ornament.trim(), title];
  if (texts.some((text) => TICK.test(text))) return 'completed';
  const tags = texts.flatMap((text) => TAGS.map((tag) => readStatus(tag.exec(text)?.[1] ?? '')));
  const finished = tags.find((status) => status === 'completed' || status === 'cancelled');
  if (finished) return finished;
  const anywhere = finishedMark(title)?.status ?? null;
  const struck = ornament.includes('~~') || (title.startsWith('~~') && title.includes('~~', 2));
  if (struck && (anywhere === null || anywhere === 'unclear')) return 'struck';
  return anywhere ?? (texts.some((text) => holdMark(text) !== null) ? 'held' : null);
}

function withoutClosingHashes(text: string): string {
  let end = text.length;
  while (text[end - 1] === '#') end--;
  return end === 0 || /[ \t]/.test(text.charAt(end - 1)) ? text.slice(0, end).trimEnd() : text;
}

function readTaskHeading(hashes: string, text: string, level: number): TaskHeading | null {
  const match = NUMBERED.exec(text) ?? (level > 1 ? UNNUMBERED.exec(text) : null);
  if (match === null) return null;
  const [whole, ornament = '', word = '', digits = '', separator = ''] = match;
  const rest = text.slice(whole.length);
  let typed = withoutClosingHashes(rest.trimEnd());
  // Emphasis around the whole heading is not part of the title.
  const wrap = /(?:\*\*|__|~~)$/.exec(ornament)?.[0];
  if (wrap !== undefined && !separator.includes(wrap) && typed.endsWith(wrap)) typed = typed.slice(0, -wrap.length);
  const literal = typed.endsWith(AS_TYPED);
  const title = (literal ? typed.slice(0, -AS_TYPED.length) : typed).trim();
  return {
    id: digits === '' ? null : taskId(Number(digits)),
    title,
    parts: { before: hashes + ornament, word, digits, separator, title: typed, after: rest.slice(typed.length) },
    mark: markOf(ornament, literal ? '' : title),
  };
}

/** How a line is spelt. Whether it is a heading where it stands is for remark to say. */
export function readHeading(line: string): Heading | null {
  const match = HASHES.exec(line);
  if (match === null) return null;
  const level = match[1]?.length ?? 0;
  const text = line.slice(match[0].length);
  const task = readTaskHeading(match[0], text, level);
  // `##TASK-1` is meant as a heading, while `#hashtag` is not.
  if (match[0].endsWith('#') && text !== '' && (task === null || level === 1)) return null;
  return { level, text: withoutClosingHashes(text.trim()), task };
}

function join({ before, word, digits, separator, title, after }: TaskHeading['parts']): string {
  return before + word + digits + separator + title + after;
}

export function withTitle(parts: TaskHeading['parts'], title: string): string {
  const plain = join({ ...parts, title });
  const read = readHeading(plain)?.task;
  const staysText = read?.title === title && markOf('', title) === null;
  return staysText ? plain : join({ ...parts, title: title + AS_TYPED });
}

export function withNumber(parts: TaskHeading['parts'], number: number): string {
  const width = parts.digits.startsWith('0') ? parts.digits.length : 0;
  const word = parts.digits === '' ? `${parts.word}-` : parts.word;
  return join({ ...parts, word, digits: String(number).padStart(width, '0') });
}
