// What a heading or a list item says in its one line: an ID, a title, and marks of status and priority.
import { finishedMark } from '../queue/read/words/finished-mark.ts';
import { holdMark } from '../queue/read/words/hold-mark.ts';
import { readPriority } from '../queue/read/words/priority-words.ts';
import { statusOf } from './words.ts';

export interface TitleLine {
  oldId: string | null;
  /** The ID is more than a number, which any heading might have. */
  keyed: boolean;
  /** The ID stands for any ID, as in `TASK-XXX`. */
  placeholder: boolean;
  title: string;
  statuses: string[];
  /** Words of the title that may say that it is finished or set aside. */
  doubt: string | null;
  priority: number | null;
}

const NUMBER = String.raw`\d{1,9}(?:[.-]\d{1,4}){0,3}[a-z]?`;
const NAMED = `(?:[Tt]ask|TASK|[Ii]ssue|[Ss]tory|[Bb]ug|[Tt]icket)[ _-]?#?${NUMBER}`;
const CODED = String.raw`[A-Z][A-Z\d]{0,11}(?:[-_][A-Z][A-Z\d]{0,11}){0,3}[-_]${NUMBER}|(?![QPH]\d\b)[A-Z]{1,4}${NUMBER}`;
const LOWER = String.raw`[A-Za-z]{1,12}-${NUMBER}(?=[\]*\x60]{0,3}(?::| [—–-] ))`;
const AFTER = String.raw`[\])*\x60]{0,3}(?:\s*[:：—–|](?:\*\*(?= ))?|\s+--?(?=\s)|[.)](?=\s)|(?=\s|$))\s*`;
const KEYED = new RegExp(String.raw`^[[(*\x60]{0,3}(${NAMED}|${CODED}|${LOWER}|#\d{1,9})${AFTER}`);
const NUMBERED = /^(\d{1,4}(?:\.\d{1,4}){0,3})(?:[.):]| [—–-]|(?<=\.\d+))\s+/;
const PLACEHOLDER = /^\W{0,3}[A-Za-z]+[- ](?:X{2,}|N{2,}|#{2,}|<\w+>|\{\w+\}|\[ID\])(?!\w)/;
const GROUPING = /^(?:phase|sprint|milestone|week|v)[-_]?\d/i;

const SIGN = String.raw`[\p{Extended_Pictographic}✓☐]\uFE0F?`;
/** A status in a field, but in a heading just as often a picture of its subject. */
const DECORATION = /^[📋📥🆕🔍👀🔨🏃🔒▶🗑]\uFE0F?$/u;
/** Each finds a mark in group 1, which is taken out of the title if it reads as a status or a priority. */
const MARKS = [
  /^(\[.?\])(?!\()\s*/,
  /^\*{0,2}\[([^\]]{2,20})\]\*{0,2}(?!\()\s*/,
  /^\(([^)]{2,20})\)\s*/,
  new RegExp(String.raw`^(${SIGN})\s*`, 'u'),
  /^\*{0,2}([A-Z][A-Z\d _-]{1,14}?)\*{0,2}(?::\*{0,2}| [—–-])\s+/,
  /\s\*{0,2}[[(]([^[\]()]{2,40})[\])]\*{0,2}$/,
  new RegExp(String.raw`\s(?:[—–|-] )?(${SIGN}(?: ?[\p{L}* ]{2,16})?)$`, 'u'),
  /\s[—–|-] (\*{0,2}\p{L}[\p{L} _-]{2,14}\*{0,2})$/u,
];

export function readTitleLine(line: string): TitleLine {
  let title = line.trim();
  const read: TitleLine = {
    oldId: null,
    keyed: false,
    placeholder: false,
    title,
    statuses: [],
    doubt: null,
    priority: null,
  };
  const struck = /^(?:\S{1,12} ){0,3}~~.+~~/.test(title);
  if (struck) title = title.replaceAll('~~', '');
  const takeMarks = (): void => {
    for (const form of [...MARKS, ...MARKS]) {
      const [whole, mark = ''] = form.exec(title) ?? [];
      if (whole === undefined || whole.trim() === title || DECORATION.test(mark)) continue;
      const priority = /^\d+$/.test(mark) ? null : readPriority(mark);
      if (statusOf(mark) !== null || /^\[.?\]$/.test(mark)) read.statuses.push(mark);
      else if (priority !== null) read.priority ??= priority;
      else continue;
      title = title.replace(form, '').trim();
    }
  };
  takeMarks();
  const bare = title.replace(/^\*\*([^*]+)\*\*$/, '$1').replace(new RegExp(`^${SIGN} ?`, 'u'), '');
  const keyed = GROUPING.test(bare) ? null : KEYED.exec(bare);
  const [whole, oldId] = keyed ?? NUMBERED.exec(bare) ?? [];
  if (whole !== undefined) {
    title = bare.slice(whole.length);
    takeMarks();
  }
  const mark = finishedMark(title);
  if (mark?.status === 'unclear') read.doubt = mark.said;
  else if (mark !== null) {
    read.statuses.push(statusOf(mark.said) === mark.status ? mark.said : `${mark.status} (${mark.said})`);
    title = mark.title;
    takeMarks();
  }
  read.doubt ??= holdMark(title);
  // Struck through could be completed or cancelled.
  if (struck && !read.statuses.some((mark) => ['completed', 'cancelled'].includes(statusOf(mark) ?? ''))) {
    read.statuses.push('struck through');
  }
  title = title.replace(/^\*\*([^*]+)\*\*$/, '$1') || (oldId ?? line.trim());
  return { ...read, title, oldId: oldId ?? null, keyed: keyed !== null, placeholder: PLACEHOLDER.test(bare) };
}
