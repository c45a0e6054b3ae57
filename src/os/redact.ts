import { findMarked, MARKS_VARIABLE, markOf, readMarks, type SecretMark } from './secret-marks.ts';

export type Variables = Record<string, string | undefined>;

/** Where a text holds a secret, or something with the shape of one. */
export interface Finding {
  start: number;
  end: number;
  /** The variable that it is the value of. Null for a mere shape. */
  variable: string | null;
  /** What another text must hold, to hold the same. */
  text: string;
}

export type Finder = (text: string) => Finding[];

/** A token starts a word, or follows an escape that ends in a letter or digit: \n in JSON, %3D, a colour code. */
const START = String.raw`(?<!(?<!\\|%[0-9A-F]|\[[\d;]{0,12})[A-Za-z0-9])`;

/** Its length is written as `{n}` and then `*`, because `{n,}` overflows the regex stack on a very long word. */
function token(prefix: string, characters: string, least: number): RegExp {
  return new RegExp(`${START}(?:${prefix})[${characters}]{${least}}[${characters}]*`, 'dg');
}

const KEY_LABEL = '[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----';
const KEY_TO_ITS_END = `(?:(?!-----)[^]){0,20000}-----END ${KEY_LABEL}`;
const KEY_CUT_SHORT = String.raw`(?:(?:[\s>]|\\[rn]){1,16}[A-Za-z0-9+/=]{16,5000}){1,300}`;

/** Where a shape has a group, only that is secret. None may search the same text again from a later start. */
const SHAPES = [
  token('sk-ant-', '\\w-', 8),
  token('sk-(?:proj|svcacct|admin|or-v1)-', '\\w-', 16),
  token('sk-|[sr]k_(?:live|test)_', 'A-Za-z0-9', 20),
  token('xox[a-z](?:\\.xox[a-z])?-|xapp-', '\\w-', 10),
  token('gh[pousr]_|npm_|hf_', 'A-Za-z0-9', 30),
  token('github_pat_|glpat-', '\\w-', 20),
  token('AKIA|ASIA', 'A-Z0-9', 16),
  token('AIza', '\\w-', 35),
  token('(?<![_-])eyJ[\\w-]+\\.eyJ', '\\w.-', 8),
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/-]+)/dg,
  /(?:aws_?)?(?:secret_?access_?key|session_?token)[\s"'\\=:]{1,10}([A-Za-z0-9/+]{40}[A-Za-z0-9/+=]*)/dgi,
  /[Aa]uthorization[\s"'\\=:]{1,10}(?:[Bb]earer|[Bb]asic|[Tt]oken) +(?![a-z]{1,12}[.,]?(?:\s|$)|(?:[A-Z]{1,12}[_-]){0,4}(?:TOKEN|KEY|SECRET|JWT)(?:_HERE)?(?![\w~+/=-]))([\w.~+/=-]+)/dg,
  /bearer {1,4}(?=[\w.~+/-]{0,40}\d|\w{24})([\w.~+/=-]{12}[\w.~+/=-]*)/dgi,
  /:\/\/[^\s/:@"]*:(?!\$)([^\s/?#"]+)@/dg,
  new RegExp(`-----BEGIN ${KEY_LABEL}(?:${KEY_TO_ITS_END}|${KEY_CUT_SHORT})`, 'dg'),
];

const KEY_CLOSES = new RegExp(`-----END ${KEY_LABEL}`, 'g');

const SECRET_NAME =
  /(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)|CREDENTIAL|COOKIE|WEBHOOK)S?(?:_|\d|$)|(?:^|_)(?:PASS|PAT|AUTH|DSN|SALT)$|_PWD?$/i;
const ABOUT_A_SECRET = /^GIT_CONFIG_KEY_|_(?:FILE|PATH|DIR|NAME|TYPE|HEADER|DOMAIN)$/i;
const PUBLIC_NAME = /(?:^|_)(?:SHA\d*|COMMIT|REVISION|VERSION)$/i;
/** Build tools put these into the page that every visitor gets. */
const PUBLISHED = /^(?:VITE|REACT_APP|VUE_APP|GATSBY|STORYBOOK|(?:NEXT_|NUXT_|EXPO_)?PUBLIC)_|PUBLI(?:C|SHABLE)_KEY$/i;
/** Hiding these would protect nothing, and take the word out of every summary. */
const ORDINARY =
  /^(?:true|false|(?:en|dis)abled|default|password|secret|postgres|example|changeme|[a-z]{0,5}|.{0,3})$/i;

/** What a sample file has where a secret goes: nothing but words, which ask to be replaced. */
function isPlaceholder(value: string): boolean {
  const words = value.replace(/^<(.*)>$/, '$1').replace(/[ _.-]/g, ' ');
  const asks =
    /^(?:your|insert|enter) | (?:goes|key|token|secret|password) here$|\b(?:change|replace) ?(?:me|this|in|with)\b|\bplaceholder\b/i;
  return /^[a-z ]{1,100}$/i.test(words) && asks.test(words) && !looksRandom(value);
}

const isOrdinary = (value: string): boolean => ORDINARY.test(value) || isPlaceholder(value);

function looksRandom(value: string): boolean {
  const isMixed = (word: string): boolean => /\d/.test(word) && /[a-z]/i.test(word);
  const hasManyHumps = (word: string): boolean => (word.match(/[a-z][A-Z]/g)?.length ?? 0) >= 5;
  if (/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(value)) return true;
  return (value.match(/[A-Za-z0-9+]{16,}/g) ?? []).some((word) => isMixed(word) || hasManyHumps(word));
}

/** A secret under such a name is a mistake, and stays one. Google's keys and JWTs are also made for browsers. */
function isPublished(name: string, value: string): boolean {
  if (!PUBLISHED.test(name) || /SECRET|PASSW|PRIVATE|SERVICE_ROLE/i.test(name)) return false;
  return /^(?:AIza|eyJ)/.test(value) || SHAPES.every((shape) => value.search(shape) < 0);
}

function isSecret(name: string, value: string, byShape: boolean): boolean {
  if (isOrdinary(value) || isPublished(name, value)) return false;
  if (/^\d{1,9}$/.test(value)) return /PASS/i.test(name) && value.length >= 6;
  // Base64 may start with a slash too.
  const isPath = /^(?:~|\.{0,2})\//.test(value) && !(/^[A-Za-z0-9+/=]+$/.test(value) && hasManyCapitals(value));
  if (isPath && !/PASS(?:WORD)?$/i.test(name)) return false;
  const isUrl = /^[\w+]+:\/\//.test(value);
  if (SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name))
    return !isUrl || /WEBHOOK/i.test(name) || looksRandom(value);
  return byShape && !PUBLIC_NAME.test(name) && looksRandom(value);
}

function hasManyCapitals(value: string): boolean {
  return value.replace(/[^A-Z]/g, '').length > value.length / 5;
}

/** As it would show in JSON, in a URL, in base64, or a line at a time. */
function spellings(secret: string): string[] {
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= 16 && !line.startsWith('-----'));
  const bytes = Buffer.from(secret);
  const encoded = [encodeURIComponent(bytes.toString()), bytes.toString('base64').replace(/=+$/, '')];
  return [secret, JSON.stringify(secret).slice(1, -1), ...encoded, ...lines];
}

function secretsIn(variables: Variables, byShape: boolean): string[] {
  return Object.entries(variables).flatMap(([name, raw = '']) => {
    const value = raw.trim();
    const password = /^[\w+]+:\/\/[^\s/:@]*:(\S+)@/.exec(value)?.[1] ?? '';
    return [...(isSecret(name, value, byShape) ? [value] : []), ...(isOrdinary(password) ? [] : [password])];
  });
}

/** A short or wordlike value, such as a test database's password, also turns up where nothing leaked. */
export function isDistinctive(secret: string): boolean {
  return secret.length >= 16 || (secret.length >= 8 && /[\d\W]/.test(secret));
}

/** Values that only a leak would put into code. */
export function leakableSecrets(env: Variables, files: Variables[]): string[] {
  const byName = [env, ...files].flatMap((variables) => secretsIn(variables, false)).filter(isDistinctive);
  const byLook = files.flatMap((file) => secretsIn(file, true)).filter(looksRandom);
  return [...new Set([...byName, ...byLook].flatMap(spellings))];
}

export function secretMarks(env: Variables): SecretMark[] {
  return [...new Set(secretsIn(env, false).flatMap(spellings))].map(markOf);
}

const KEY_OPENS = new RegExp(`-----BEGIN ${KEY_LABEL}\\s*$`);

/** For text that is taken a line at a time, where no later step would see a private key whole. */
export function keyHider(): (line: string) => string {
  let inKey = false;
  return (line) => {
    if (inKey && /^\s*[A-Za-z0-9+/=]+\s*$/.test(line)) return '[redacted]';
    inKey = KEY_OPENS.test(line.slice(-100)) || (inKey && /^\s*(?:$|[\w-]+: )/.test(line));
    return line;
  };
}

/** Each spelling of each secret, with its variable. In a file of variables, a value's look is enough to mark it. */
function knownSecrets(env: Variables, files: Variables[]): Map<string, string> {
  const named = (variables: Variables, byShape: boolean): [string, string][] =>
    Object.entries(variables).flatMap(([name, value]) =>
      secretsIn({ [name]: value }, byShape)
        .flatMap(spellings)
        .map((spelling): [string, string] => [spelling, name]),
    );
  return new Map([...named(env, false), ...files.flatMap((file) => named(file, true))]);
}

/** The lines before the end of a key, whose start may have been cut off. */
function keyTails(text: string): Finding[] {
  return [...text.matchAll(KEY_CLOSES)].flatMap(({ index: end }) => {
    const from = Math.max(0, end - 20_000);
    let start = end;
    for (const [nearness, word] of [...text.slice(from, end).matchAll(/[^\s>]+/g)].reverse().entries()) {
      if (!/^[A-Za-z0-9+/=]+$/.test(word[0]) || (nearness > 0 && word[0].length < 16)) break;
      start = from + word.index;
    }
    return end - start > 16 ? [{ start, end, variable: null, text: text.slice(start, end) }] : [];
  });
}

/** Markdown puts a backslash before punctuation, also in the middle of a secret. */
function throughEscapes(find: Finder): Finder {
  return (text) => {
    const escapes: number[] = [];
    const plain = text.replace(/\\([!-/:-@[-`{-~])/g, (_, mark: string, at: number) => {
      escapes.push(at - escapes.length);
      return mark;
    });
    if (escapes.length === 0) return find(text);
    const placed = (at: number): number => at + escapes.filter((place) => place < at).length;
    const hidden = find(plain).map((found) => ({ ...found, start: placed(found.start), end: placed(found.end) }));
    return [...find(text), ...hidden];
  };
}

/** Finds the secrets of an environment and of some files of variables, and anything with the shape of one. */
export function secretFinder(env: Variables, files: Variables[]): Finder {
  const known = knownSecrets(env, files);
  const marks = readMarks(env[MARKS_VARIABLE]);
  return throughEscapes((text) => {
    const found = keyTails(text);
    for (const [start, end] of marks.flatMap((mark) => findMarked(text, mark))) {
      found.push({ start, end, variable: "a variable of the owner's", text: text.slice(start, end) });
    }
    for (const [secret, variable] of known) {
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
        found.push({ start: at, end: at + secret.length, variable, text: secret });
      }
    }
    for (const shape of SHAPES) {
      for (const match of text.matchAll(shape)) {
        const [start, end] = match.indices?.[1] ?? match.indices?.[0] ?? [0, 0];
        found.push({ start, end, variable: null, text: end - start < 8 ? match[0] : text.slice(start, end) });
      }
    }
    return found;
  });
}

/** All are found before any is replaced: hiding one must not spoil the shape of another around it. */
export function hide(text: string, findings: Finding[]): string {
  let result = '';
  let done = 0;
  for (const { start, end } of findings.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) result += `${text.slice(done, start)}[redacted]`;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

export function redactor(find: Finder): (text: string) => string {
  return (text) => hide(text, find(text));
}
