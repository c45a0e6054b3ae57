// Which commits name which task. It is cached, so that a question about one task reads only the commits that are new.
import { git, tryGit } from '../../os/git.ts';
import { taskNumber } from '../../task/task.ts';
import { readCache, writeCache } from '../files/cache.ts';
import { headCommit } from '../git/repository.ts';
import { HEARD_TRAILER, REVERTED_TRAILER, WORK_TRAILER } from '../git/trailers.ts';

/** Each part is a cache entry of its own, with a line to a commit: `position hash,Task: TASK-7,…`. */
interface Index {
  head: string;
  commits: number;
  /** For each part, the head at which it was last written. */
  parts: Record<string, string>;
}

export interface IndexedCommit {
  commit: string;
  /** A `Task` trailer names the task. */
  named: boolean;
}

const TASKS_TO_A_PART: number = 500;
const BY_PEOPLE: string = 'people';
const KEYS: string = ['Task', WORK_TRAILER, HEARD_TRAILER, REVERTED_TRAILER, 'Actor']
  .map((key) => `key=${key}`)
  .join(',');
const LOG: string[] = ['log', '--date-order', '--reverse', `--format=%m%H,%(trailers:${KEYS},unfold,separator=%x2C),`];

const partOf = (number: number): string => String(Math.floor(number / TASKS_TO_A_PART));
const readPart = (root: string, { parts }: Index, part: string): string | null =>
  parts[part] === undefined ? '' : readCache<string>(root, `commits ${part}`, parts[part]);

/** The parts that are wanted, with this log added. Null if a part that it needs is gone from the cache. */
function extend(root: string, known: Index, log: string, wanted: string[]): string[] | null {
  const added = new Map<string, string[]>(wanted.map((part) => [part, []]));
  let { head, commits } = known;
  for (const [line] of log.matchAll(/(?<=^.).+/gm)) {
    head = line.slice(0, line.indexOf(','));
    const parts = new Set([...line.matchAll(/: TASK-(\d+)/g)].map(([, digits]) => partOf(Number(digits))));
    if (!line.includes(',Actor: ')) parts.add(BY_PEOPLE);
    commits++;
    for (const part of parts) {
      if (!added.has(part)) added.set(part, []);
      added.get(part)?.push(`${commits} ${line}\n`);
    }
  }
  const [parts, texts] = [{ ...known.parts }, new Map<string, string>()];
  for (const [part, lines] of added) {
    const before = readPart(root, known, part);
    if (before === null) return null;
    const text = before + lines.join('');
    if (wanted.includes(part)) texts.set(part, text);
    if (lines.length === 0) continue;
    writeCache(root, `commits ${part}`, head, text);
    parts[part] = head;
  }
  if (head !== known.head) writeCache(root, 'commits', '', { head, commits, parts });
  return [...texts.values()];
}

/** Null if the branch no longer has `from`. */
async function logBetween(root: string, from: string, to: string): Promise<string | null> {
  if (from === to) return '';
  const { code, stdout } = await tryGit(root, [...LOG, '--left-right', `${from}...${to}`, '--']);
  return code === 0 && !/^</m.test(stdout) ? stdout : null;
}

async function readParts(root: string, wanted: string[]): Promise<string[]> {
  const known = readCache<Index>(root, 'commits', '');
  const head = await headCommit(root);
  if (head === null) return [];
  const since = known && (await logBetween(root, known.head, head));
  const parts = known && since !== null && extend(root, known, since, wanted);
  if (parts) return parts;
  return extend(root, { head: '', commits: 0, parts: {} }, await git(root, [...LOG, head, '--']), wanted) ?? [];
}

async function linesOf(root: string, parts: string[], isWanted: (line: string) => boolean): Promise<string[]> {
  const lines = (await readParts(root, parts)).flatMap((text) => text.split('\n').filter(Boolean));
  return [...new Set(lines.filter(isWanted))].sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
}

const hashIn = (line: string): string => line.slice(line.indexOf(' ') + 1, line.indexOf(','));

/** Oldest first: the commits that name the task, and all that people made. */
export async function commitsAround(root: string, id: string): Promise<IndexedCommit[]> {
  const names = (line: string): boolean => line.includes(`,Task: ${id},`);
  const lines = await linesOf(
    root,
    [partOf(taskNumber(id)), BY_PEOPLE],
    (line) => names(line) || !line.includes(',Actor: '),
  );
  return lines.map((line) => ({ commit: hashIn(line), named: names(line) }));
}

/** Newest first, a line each: the commits with such a trailer whose value begins with the task. */
export async function commitsWith(root: string, id: string, keys: string[]): Promise<string> {
  const names = new RegExp(`,(?:${keys.join('|')}): ${id}[, ]`);
  const lines = await linesOf(root, [partOf(taskNumber(id))], (line) => names.test(line));
  return lines.map(hashIn).reverse().join('\n');
}

/** Newest first, the words that follow the task in each such trailer. They may hold no comma. */
export async function trailerWords(root: string, id: string, key: string): Promise<string[][]> {
  const lines = await linesOf(root, [partOf(taskNumber(id))], (line) => line.includes(`,${key}: ${id}`));
  const trailers = lines.reverse().flatMap((line) => line.split(',').map((trailer) => trailer.split(' ')));
  return trailers.flatMap(([name, task, ...words]) => (name === `${key}:` && task === id ? [words] : []));
}

/** The commits of `commitsWith`, in git's `format`. */
export async function logOfTask(root: string, id: string, key: string, format: string): Promise<string[]> {
  const commits = await commitsWith(root, id, [key]);
  if (commits === '') return [];
  const log = await git(root, ['log', '--no-walk=unsorted', '--stdin', `--format=${format}`], {
    input: `${commits}\n`,
  });
  return log.split('\n');
}
