// Which live processes are ours, and the record on disk from which any other process can tell the same.
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listFolder, readText, writeAtomically } from './files.ts';
import { type LiveProcess, type Marks, processReader } from './read-processes.ts';

export const MARK_VARIABLE = 'CREWTAB_PROCESS_MARK';

export interface Tree {
  marks: Marks;
  /** Identities of the processes that we started ourselves. */
  leaders: string[];
  /** Identities of the members at the last look. */
  members: Set<string>;
  /**
   * Groups and sessions that a member founded. The kernel gives their number to no new process while they have a
   * member, so they hold from one look to the next. They are never recorded: later the number may be anyone's.
   */
  circles: Set<number>;
}

export function markedTree(marks: Marks): Tree {
  return { marks, leaders: [], members: new Set(), circles: new Set() };
}

export function marksFor(ids: string[], since: number): Marks {
  return { variables: ids.map((id) => `${MARK_VARIABLE}=${id}`), files: ids, since };
}

/** The members that are alive now, the caller too if it is one. The tree remembers them. */
export function lookAt(tree: Tree, table: LiveProcess[] = processReader.list(tree.marks)): LiveProcess[] {
  // Never init, whatever it carries: every process descends from it.
  const known = ({ pid, marked, identity }: LiveProcess): boolean => pid > 1 && (marked || tree.members.has(identity));
  const members = table.filter(known);
  const pids = new Set(members.map(({ pid }) => pid));
  for (const { pid } of table) if (!pids.has(pid)) tree.circles.delete(pid);
  const ours = (id: number): boolean => (pids.has(id) && id !== process.pid) || tree.circles.has(id);
  for (let before = -1; before < members.length; ) {
    before = members.length;
    for (const entry of table) {
      if (pids.has(entry.pid) || ![entry.parent, entry.group, entry.session].some(ours)) continue;
      members.push(entry);
      pids.add(entry.pid);
    }
  }
  tree.circles = new Set(members.flatMap(({ group, session }) => [group, session]).filter(ours));
  tree.members = new Set(members.map(({ identity }) => identity));
  return members;
}

const RECORD = /^[0-9a-f]{32}\.processes$/;

export function recordTree(dir: string, id: string, tree: Tree): void {
  const lines = [tree.marks.since, tree.leaders[0] ?? '', ...tree.members];
  writeAtomically(join(dir, `${id}.processes`), lines.join('\n'), { mode: 0o600 });
}

export function forgetTree(dir: string, id: string): void {
  rmSync(join(dir, `${id}.processes`), { force: true });
}

/** Everything recorded in `dirs`, as one tree. The mark is the file's name, so a damaged record still finds most. */
export function recordedTree(...dirs: string[]): { ids: string[]; tree: Tree } {
  const paths = dirs.flatMap((dir) => listFolder(dir).flatMap((name) => (RECORD.test(name) ? join(dir, name) : [])));
  const ids = paths.map((path) => basename(path, '.processes'));
  const records = paths.map((path) => (readText(path) ?? '').split('\n'));
  const tree = markedTree(marksFor(ids, Math.min(...records.map(([since]) => Number(since) || 0))));
  tree.leaders = records.flatMap((lines) => lines.slice(1, 2));
  tree.members = new Set(records.flatMap((lines) => lines.slice(1)));
  return { ids, tree };
}
