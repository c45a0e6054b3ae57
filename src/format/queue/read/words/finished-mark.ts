// What a title says of being finished, wherever it says so.
import { FINISHED_WORDS, readStatus } from './status-words.ts';

/** `title` is what is left without the mark. An unclear mark, as in `Add a ✅ to each row`, may be part of the title. */
export type FinishedMark =
  { status: 'completed' | 'cancelled'; said: string; title: string } | { status: 'unclear'; said: string };

/** A mark in a longer title is looked for at its two ends. */
const LONGEST = 1000;

const TICK = /[✅✔☑✓]\uFE0F?|(?<!\S)\[x\](?!\()/giu;
/** A part of a title starts at a bracket, a dash, a bar, a tick or a cross that cancels, and after a colon. */
const PART = /(?=[[(✅✔☑✓—–|]| --? |[❌🚫]\W{0,4}cancel)|(?<=[\])]|: )/iu;
const MONTH = 'jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec';
const WHEN = new RegExp(
  String.raw`(?:\b(?:on|at|in) )?(?:\b(?:${MONTH})[a-z]{0,6}\.? )?[#v]?\d[\d/.:tz-]*(?:st|nd|rd|th)?(?: (?:${MONTH})[a-z]{0,6}\b)?|\b(?:today|yesterday)\b`,
  'gi',
);
/** Unlike `fixed` or `closed`, these seldom describe anything but the task. */
const PLAIN = /^(?:done|completed|finished|cancell?ed)\b/i;
const SHOUTED = /(?<![\w-])(?:DONE|COMPLETED?|FINISHED|CANCELL?ED)(?![\w-])/;

/** Every heading is read many times, and few have any of this. */
const HINT = new RegExp(`${TICK.source}|${FINISHED_WORDS.join('|').replace(/wont ?/g, 'won.?t.?')}`, 'iu');

const wordsIn = (part: string): string =>
  part
    .replace(TICK, ' ')
    .replace(WHEN, ' ')
    .replace(/[^\p{L}'’?]+/gu, ' ')
    .trim();

const hasTick = (part: string): boolean => part.search(TICK) >= 0;

/** The status of a part that says nothing else, unless it is when. */
function statusOf(part: string): 'completed' | 'cancelled' | null {
  const words = wordsIn(part);
  const status = words === '' && hasTick(part) ? 'completed' : readStatus(words);
  return status === 'completed' || status === 'cancelled' ? status : null;
}

function isClear(part: string): boolean {
  const words = wordsIn(part);
  return hasTick(part) || PLAIN.test(words) || /^[[(]/.test(part) || words === words.toUpperCase();
}

export function finishedMark(whole: string): FinishedMark | null {
  if (!HINT.test(whole)) return null;
  const title = whole.length > LONGEST ? `${whole.slice(0, LONGEST / 2)} ${whole.slice(-LONGEST / 2)}` : whole;
  // Code and the words of a link are quoted, not said.
  const plain = title.replace(/`[^`]*`|\[[^[\]]*\]\([^()]*\)/g, (quoted) => 'q'.repeat(quoted.length));
  const parts = plain.split(PART);
  const marks = parts.filter((part) => statusOf(part) !== null);
  const isTitle = (part: string): boolean => !marks.includes(part) && wordsIn(part) !== '';
  const clear = parts.some(isTitle) ? marks.find(isClear) : undefined;
  const status = clear === undefined ? null : statusOf(clear);
  if (clear !== undefined && status !== null && marks.every((part) => statusOf(part) === status)) {
    const at = parts.indexOf(clear);
    const next = parts.findIndex((part, index) => index > at && isTitle(part));
    const [start, end] = [parts.slice(0, at), next < 0 ? parts : parts.slice(0, next)].map(
      (some) => some.join('').length,
    );
    const left = `${title.slice(0, start).replace(/[\s:—–|[(*-]+$/, '')} ${title.slice(end).trim()}`;
    const said = title.slice(start, end).replace(/^[\s—–|-]+|[\s:]+$/g, '');
    return { status, said, title: title === whole ? left.replace(/^[\s—–|-]+/, '').trim() : whole };
  }
  const doubtful = parts.find(
    (part, at) =>
      hasTick(part) || SHOUTED.test(part) || (at > 0 && (marks.includes(part) || PLAIN.test(wordsIn(part)))),
  );
  return doubtful === undefined ? null : { status: 'unclear', said: doubtful.trim() };
}
