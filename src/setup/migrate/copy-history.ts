// The history of some paths, as a repository of its own. Authors, dates and messages stay; no other file comes along.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../os/git.ts';
import { type Repository, resolveCommit } from '../../store/git/repository.ts';

const BRANCH: string = 'refs/heads/main';
const LONG = { timeoutMs: 30 * 60_000 };

interface Original {
  id: string;
  tree: string;
  parents: string[];
}

/** A commit of the new history. Its number is its place in the list, from 1. */
interface Copy {
  id: string;
  /** What its changes are made to. */
  from: number | undefined;
  merged: number[];
}

const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** By commit, what it changed since its first parent, in fast-import's words. */
async function readChanges(
  { root, prefix }: Repository,
  commits: Original[],
  paths: string[],
): Promise<Map<string, string[]>> {
  const input = commits.map(({ id, parents }) => `${[id, ...parents.slice(0, 1)].join(' ')}\n`).join('');
  const options = ['--stdin', '-r', '--root', '--raw', '--no-abbrev', '--no-renames', '-z'];
  const output = await git(root, ['--literal-pathspecs', 'diff-tree', ...options, '--', ...paths], { input, ...LONG });
  const changes = new Map<string, string[]>();
  const fields = output.split('\0').values();
  let lines: string[] = [];
  for (const field of fields) {
    if (field.startsWith(':')) {
      const [, mode, , blob, status] = field.split(' ');
      const path = quoted((fields.next().value ?? '').slice(prefix.length));
      // Deletions go first, for a file that gives way to a folder.
      if (status === 'D') lines.unshift(`D ${path}`);
      else lines.push(`M ${mode} ${blob} ${path}`);
    } else {
      lines = [];
      changes.set(field, lines);
    }
  }
  return changes;
}

function reaches(copies: Copy[], tip: number, wanted: number): boolean {
  const seen = new Set([tip]);
  for (const number of seen) {
    const copy = number > wanted ? copies[number - 1] : undefined;
    for (const parent of copy ? [copy.from ?? 0, ...copy.merged] : []) seen.add(parent);
  }
  return seen.has(wanted);
}

/** `numbers` has, for each original, the copy that holds the paths as it did. */
function planCopies(
  commits: Original[],
  isWanted: (commit: Original) => boolean,
): { copies: Copy[]; numbers: Map<string, number> } {
  const copies: Copy[] = [];
  const numbers = new Map<string, number>();
  for (const commit of commits) {
    const [from, ...others] = commit.parents.map((parent) => numbers.get(parent));
    const merged = others.flatMap((other) => (other && !(from && reaches(copies, from, other)) ? other : []));
    const number = isWanted(commit) || merged.length > 0 ? copies.push({ id: commit.id, from, merged }) : from;
    if (number !== undefined) numbers.set(commit.id, number);
  }
  return { copies, numbers };
}

async function importStream(root: string, copies: Copy[], changes: Map<string, string[]>): Promise<string> {
  const format = ['--no-walk=unsorted', '--stdin', '-z', '--date=raw', '--format=%an <%ae> %ad%n%cn <%ce> %cd%n%B'];
  const input = copies.map(({ id }) => `${id}\n`).join('');
  const entries = (await git(root, ['log', ...format], { input, ...LONG })).split('\0');
  return copies
    .flatMap(({ id, from, merged }, at) => {
      const [author, committer, ...lines] = (entries[at] ?? '').split('\n');
      const message = lines.join('\n');
      return [
        ...[`reset ${BRANCH}`, `commit ${BRANCH}`, `mark :${at + 1}`, `author ${author}`, `committer ${committer}`],
        ...[`data ${Buffer.byteLength(message)}`, message],
        ...(from === undefined ? [] : [`from :${from}`]),
        ...merged.map((other) => `merge :${other}`),
        ...(changes.get(id) ?? []),
      ];
    })
    .map((line) => `${line}\n`)
    .join('');
}

/** Makes the repository `to`, with no file checked out. Returns the new ID for each old commit. */
export async function copyHistory(repository: Repository, paths: string[], to: string): Promise<Map<string, string>> {
  const { root } = repository;
  const facts = ['rev-parse', '--show-object-format', '--path-format=absolute', '--git-path', 'objects'];
  const [hash, objects] = (await git(root, facts)).split('\n');
  await git(to, ['init', '--initial-branch=main', `--object-format=${hash}`]);
  const head = await resolveCommit(root, 'HEAD');
  if (head === null) return new Map();
  const log = await git(root, ['log', '--topo-order', '--reverse', '--format=%H %T %P', head, '--'], LONG);
  const commits = log.split('\n').map((line): Original => {
    const [id = '', tree = '', ...parents] = line.trim().split(' ');
    return { id, tree, parents };
  });
  const changes = await readChanges(repository, commits, paths);
  const trees = new Map(commits.map(({ id, tree }) => [id, tree]));
  // A commit of crewtab's may change no file, and carry only a notice.
  const ours = new Set((await git(root, ['log', '--grep=^Actor: ', '--format=%H', head, '--'], LONG)).split('\n'));
  const { copies, numbers } = planCopies(
    commits,
    ({ id, tree, parents }) => changes.has(id) || (ours.has(id) && trees.get(parents[0] ?? '') === tree),
  );
  if (copies.length === 0) return new Map();

  const [borrowed, marks] = [join(to, '.git/objects/info/alternates'), join(to, '.git/marks')];
  writeFileSync(borrowed, `${objects}\n`);
  const input = await importStream(root, copies, changes);
  await git(to, ['fast-import', '--quiet', '--date-format=raw-permissive', `--export-marks=${marks}`], {
    input,
    ...LONG,
  });
  const marked = [...readFileSync(marks, 'utf8').matchAll(/^:(\d+) (\w+)$/gm)];
  const ids = new Map(marked.map(([, number, id = '']) => [Number(number), id]));
  await git(to, ['repack', '-a', '-d', '--quiet'], LONG);
  for (const path of [borrowed, marks]) rmSync(path);
  await git(to, ['fsck', '--connectivity-only'], LONG);
  await git(to, ['read-tree', 'HEAD']);
  return new Map([...numbers].map(([id, number]) => [id, ids.get(number) ?? '']));
}
