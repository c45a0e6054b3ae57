// What a title says of being set aside, as in `(ON HOLD)`, `— blocked on legal` or `Won't do:`.

/** A mark in a longer title is looked for at its two ends. */
const LONGEST = 1000;

const HELD = `(?:on[ -]hold|hold|blocked|paused|deferred|postponed|parked|stuck|waiting|skip|later|not (?:now|yet)|won['’]?t[ -]?(?:do|fix)|do(?: not|n['’]t) (?:start|run|do)(?: yet)?)`;
const WHY = String.raw`(?: (?:on|by|until|till|for|pending)\b|:| [—–-] |,)`;
const EMPHASIS = '[*_]{0,2}';

const MARKS = [
  // In brackets, or after a dash or a bar.
  new RegExp(String.raw`(?:(?<!\w)[[(]|[—–|] ?| --? )${EMPHASIS}${HELD}${EMPHASIS}(?:${WHY}|[\])]|[ .!]*$)`, 'i'),
  // Before the title.
  new RegExp(String.raw`^\W{0,4}${HELD}${EMPHASIS}(?::| [—–-] )`, 'i'),
  /(?<![\w-])(?:ON[ -]HOLD|BLOCKED|DEFERRED|POSTPONED|WON['’]?T ?(?:DO|FIX))(?![\w-])|[⛔🛑⏸]/u,
];

const ASIDE =
  /^\W*(?:not (?:for )?(?:now|yet)|not planned|(?:maybe |for )?later|someday|icebox|parked|postponed|out of scope|non-goals|future work)\W*(?:[(:—–]| - |$)/i;

/** Of a heading over tasks, such as `## Not now`. */
export const setsAside = (heading: string): boolean => ASIDE.test(heading.slice(0, LONGEST));

/** The words that say so, or null. */
export function holdMark(whole: string): string | null {
  const title = whole.length > LONGEST ? `${whole.slice(0, LONGEST / 2)} ${whole.slice(-LONGEST / 2)}` : whole;
  if (!MARKS.some((mark) => mark.test(title))) return null;
  // Code, quotations and the words of a link are not said of the task.
  const plain = title.replace(/`[^`]*`|"[^"]*"|“[^”]*”|\[[^[\]]*\]\([^()]*\)/g, 'q');
  return MARKS.map((mark) => mark.exec(plain)?.[0].trim()).find(Boolean) ?? null;
}
