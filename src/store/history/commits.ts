// Finds the commits that may concern a task, without a diff of each of the many that crewtab made for other tasks.
import type { QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { git } from '../../os/git.ts';
import { SECOND, timestamp } from '../../task/time.ts';
import type { Repository } from '../git/repository.ts';
import { commitsAround } from './commit-index.ts';
import { placeOf } from './past-queues.ts';

export interface Candidate {
  commit: string;
  /** A trailer names the task. */
  named: boolean;
  /** The queues and archives that it changed: their blob in each parent, then their own. Null is no file. */
  files: { place: QueuePlace; blobs: (string | null)[] }[];
}

export interface PastCommit {
  at: string;
  author: string;
  subject: string;
  body: string;
  trailers: [key: string, value: string][];
}

type Changed = { path: string; blobs: (string | null)[] }[];

/** For a merge, only the files that differ from every parent. */
async function changedFiles(root: string, commits: string[], within: string[]): Promise<Map<string, Changed>> {
  const changed = new Map<string, Changed>();
  if (commits.length === 0) return changed;
  const options = ['--stdin', '-r', '-c', '--root', '--raw', '--no-abbrev', '--no-renames', '-z'];
  const output = await git(root, ['diff-tree', ...options, '--', ...within], { input: `${commits.join('\n')}\n` });
  const fields = output.split('\0').values();
  let files: Changed = [];
  for (const field of fields) {
    if (field.startsWith(':')) {
      const blobs = (field.match(/\w{40,}/g) ?? []).map((blob) => (/^0+$/.test(blob) ? null : blob));
      files.push({ path: fields.next().value ?? '', blobs });
    } else {
      files = [];
      changed.set(field, files);
    }
  }
  return changed;
}

/** Oldest first: the commits that name the task, and all that people made to a queue or an archive. */
export async function candidateCommits({ root, prefix }: Repository, id: string): Promise<Candidate[]> {
  const commits = await commitsAround(root, id);
  const those = (named: boolean): string[] => commits.filter((one) => one.named === named).map(({ commit }) => commit);
  const [ofNamed, ofOthers] = await Promise.all([
    changedFiles(root, those(true), [':/']),
    changedFiles(root, those(false), ['queues']),
  ]);
  return commits.flatMap(({ commit, named }) => {
    const changed = (named ? ofNamed : ofOthers).get(commit) ?? [];
    const own = changed.filter(({ path }) => path.startsWith(prefix));
    const files = own.flatMap(({ path, blobs }) => {
      const place = placeOf(path.slice(prefix.length));
      return place === null ? [] : [{ place, blobs }];
    });
    // Another team in the same repository has a task with this ID too.
    const elsewhere = changed.length > 0 && own.length === 0;
    return files.length > 0 || (named && !elsewhere) ? [{ commit, named, files }] : [];
  });
}

export async function readCommits(root: string, commits: string[]): Promise<Map<string, PastCommit>> {
  if (commits.length === 0) return new Map();
  const format = '--format=%H%n%at%n%aN%n%s%n%(trailers:only,unfold,separator=%x1F)%n%b';
  const input = `${commits.join('\n')}\n`;
  const output = await git(root, ['log', '--no-walk', '--stdin', '-z', format], { input });
  const read = (entry: string): [string, PastCommit] => {
    const [commit = '', seconds, author = '', subject = '', footer = '', ...lines] = entry.split('\n');
    const typed = new Set(footer.split('\x1F').filter(Boolean));
    const trailers = [...typed].map((line): [string, string] => {
      const colon = line.indexOf(': ');
      return [line.slice(0, colon), line.slice(colon + 2)];
    });
    // A person's `Reason: ...` is a trailer to git, and still their account of the change.
    const isOurs = trailers.some(([key]) => key === 'Task');
    const body = lines.filter((line) => !(isOurs && typed.has(line))).map((line) => line.replace(/^> ?/, ''));
    return [
      commit,
      { at: timestamp(Number(seconds) * SECOND), author, subject, body: body.join('\n').trim(), trailers },
    ];
  };
  return new Map(output.split('\0').filter(Boolean).map(read));
}
