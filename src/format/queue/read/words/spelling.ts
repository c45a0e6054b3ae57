// What people put around a short value: emphasis, emoji, a remark after it, or a word that means "nothing".

/** No status, date or name is longer, so longer text need not be searched. */
const LONGEST = 1000;

const NOTHING = /^(?:none|nil|null|no|nothing|nobody|n\/a|unassigned|[-–—]{0,3})$/i;

export function withoutMarkup(spelling: string): string {
  return spelling
    .slice(0, LONGEST)
    .replace(/<!--.*?-->|~~.*?~~/gs, ' ')
    .replace(/[*`]|(?<![\p{L}\p{N}])_+|_+(?![\p{L}\p{N}])/gu, '')
    .trim();
}

export function meansNothing(spelling: string): boolean {
  const bare = withoutMarkup(spelling).replace(/^\((.*)\)$|\.$/, '$1');
  return spelling.length < LONGEST && NOTHING.test(bare) && (bare !== '' || !/[*_`~]/.test(spelling));
}

/** `2 (after the launch)` is a value and a remark. */
export function splitRemark(spelling: string): { value: string; remark: string } {
  const at = spelling.slice(0, LONGEST).search(/(?<=\S)(?: ?[(—–]| --? | ?<!--|[,;:] | (?=\d{4}-\d\d-\d\d))/);
  return at < 0 ? { value: spelling, remark: '' } : { value: spelling.slice(0, at), remark: spelling.slice(at) };
}

/** Lower-case words with single spaces between them, as the tables of synonyms have them. */
export function wordsOf(spelling: string): string {
  return spelling
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

export function synonymTable<T>(rows: [T, string][]): Map<string, T> {
  return new Map(rows.flatMap(([value, words]) => words.split(', ').map((word): [string, T] => [word, value])));
}
