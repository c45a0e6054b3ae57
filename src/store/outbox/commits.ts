// The commits that a channel has yet to hear of.
import { git } from '../../os/git.ts';
import { DAY, SECOND, timestamp } from '../../task/time.ts';
import { hashOf } from '../files/cache.ts';
import { type Repository, resolveCommit } from '../git/repository.ts';

export interface Outgoing {
  commit: string;
  /** The same before and after a rebase. */
  key: string;
  at: number;
  subject: string;
  /** What a person or an agent wrote. */
  said: string;
  trailers(key: string): string[];
}

async function readOutgoing(root: string, range: string): Promise<Outgoing[]> {
  const options = ['-z', '--date-order', '--reverse', '--grep=^Notice: ', '--grep=^Task: '];
  const log = await git(root, ['log', ...options, '--format=%H %at%n%B', range, '--']);
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [head = '', subject = '', ...lines] = entry.trim().split('\n');
      const [commit = '', seconds] = head.split(' ');
      const after = (start: string): string[] =>
        lines.filter((line) => line.startsWith(start)).map((line) => line.slice(start.length).trim());
      return {
        commit,
        key: hashOf([seconds, subject, ...lines].join('\n')).slice(0, 16),
        at: Number(seconds) * SECOND,
        subject,
        said: after('>').join('\n'),
        trailers: (key: string): string[] => after(`${key}: `),
      };
    });
}

/** The cursor, if git still has it. A channel that is new is told of the last day, not of the whole history. */
export async function startingPoint(root: string, cursor: string | null, head: string): Promise<string> {
  if (cursor !== null && (await resolveCommit(root, cursor)) !== null) return cursor;
  // Commits carry the machine's time.
  const before = await git(root, ['rev-list', '-1', `--until=${timestamp(Date.now() - DAY)}`, head]);
  return before || git(root, ['rev-list', '-1', '--max-parents=0', head]);
}

/** Oldest first. A commit that a rebase has copied is not new, and nor is one of another team in the repository. */
export async function commitsAfter({ root, prefix }: Repository, from: string, head: string): Promise<Outgoing[]> {
  const range = `${from}..${head}`;
  const [added, rewritten, elsewhere] = await Promise.all([
    readOutgoing(root, range),
    readOutgoing(root, `${head}..${from}`),
    prefix && git(root, ['rev-list', '--no-merges', '--full-history', range, '--', ':/', ':(exclude).']),
  ]);
  const copied = new Set(rewritten.map(({ key }) => key));
  const seen = new Map<string, number>();
  return added
    .filter(({ key, commit }) => !copied.has(key) && !elsewhere.includes(commit))
    .map((commit) => {
      // The same thing can be said twice in a second.
      seen.set(commit.key, (seen.get(commit.key) ?? 0) + 1);
      return { ...commit, key: `${commit.key}.${seen.get(commit.key)}` };
    });
}

const trailerPattern = (key: string, value: string): string => `^${key}: ${value.replace(/[.[\]*^$\\]/g, '\\$&')}$`;

/** The subject of the latest commit with this trailer. Null if there is none. */
export async function subjectWith(root: string, key: string, value: string): Promise<string | null> {
  const pattern = trailerPattern(key, value);
  return (await git(root, ['log', '-1', `--grep=${pattern}`, '--format=%s'])) || null;
}

/** The values of the trailer `wanted` in the commits that have this trailer. */
export async function trailersBeside(root: string, key: string, value: string, wanted: string): Promise<string[]> {
  const format = `--format=%(trailers:key=${wanted},valueonly)`;
  const log = await git(root, ['log', `--grep=${trailerPattern(key, value)}`, format]);
  return log.split('\n').filter(Boolean);
}
