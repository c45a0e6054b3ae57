// The two ways to read the machine's processes: /proc on Linux, and ps elsewhere.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { Refusal } from '../task/problem.ts';

/** A process that clears its environment usually keeps its open files, so a mark is also a file open at this number. */
export const MARK_FD = 7;

export interface Marks {
  /** Each as NAME=value. */
  variables: string[];
  /** Names of deleted files. */
  files: string[];
  /** No process with an earlier `started` is marked. */
  since: number;
}

export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  session: number;
  /** Comparable within one boot. */
  started: number;
  /** Never shared with another process, even one that gets the same PID after a reboot. */
  identity: string;
  name: string;
  marked: boolean;
}

export interface ProcessReader {
  /** Zombies are left out. Throws if the table cannot be read. */
  list(marks?: Marks): LiveProcess[];
  /** A value for `Marks.since` that leaves out no process started from now on. */
  now(): number;
  identityOf(pid: number): string | null;
  argumentsOf(pid: number): string[];
  folderOf(pid: number): string | null;
}

/** A process may end, or be another user's, at any read. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

function procFile(path: string): string {
  return orEmpty(() => readFileSync(`/proc/${path}`, 'utf8'));
}

function bootId(): string {
  return procFile('sys/kernel/random/boot_id').trim();
}

function procEntry(pid: number, boot: string): LiveProcess | null {
  const stat = procFile(`${pid}/stat`);
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  const field = (index: number): number => Number(fields[index]);
  // A process whose first thread has ended shows as a zombie while its other threads run on.
  if (nameEnd < 0 || (/^[ZX]/.test(fields[0] ?? '') && field(17) <= 1)) return null;
  return {
    pid,
    parent: field(1),
    group: field(2),
    session: field(3),
    started: field(19),
    identity: `${pid} ${field(19)} ${boot}`,
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    marked: false,
  };
}

function carries(pid: number, marks: Marks): boolean {
  const environment = `\0${procFile(`${pid}/environ`)}`;
  if (marks.variables.some((variable) => environment.includes(`\0${variable}\0`))) return true;
  const open = marks.files.length > 0 ? orEmpty(() => readlinkSync(`/proc/${pid}/fd/${MARK_FD}`)) : '';
  return marks.files.some((file) => open.includes(file));
}

const procReader: ProcessReader = {
  list(marks): LiveProcess[] {
    const boot = bootId();
    const visited = new Set<string>();
    const found: LiveProcess[] = [];
    // Listed until nothing is new: a process that forks and exits during one pass would be missed by it.
    for (let pass = 0; pass < 50; pass++) {
      const fresh = readdirSync('/proc').filter((name) => /^\d/.test(name) && !visited.has(name));
      if (fresh.length === 0) break;
      for (const name of fresh.reverse()) {
        visited.add(name);
        const entry = procEntry(Number(name), boot);
        if (entry === null) continue;
        entry.marked = marks !== undefined && entry.started >= marks.since && carries(entry.pid, marks);
        found.push(entry);
      }
    }
    if (!found.some(({ pid }) => pid === process.pid)) throw new Refusal('/proc does not list the running processes');
    return found;
  },
  now: () => procEntry(process.pid, '')?.started ?? 0,
  identityOf: (pid) => procEntry(pid, bootId())?.identity ?? null,
  argumentsOf: (pid) => procFile(`${pid}/cmdline`).split('\0').slice(0, -1),
  folderOf: (pid) => orEmpty(() => readlinkSync(`/proc/${pid}/cwd`)) || null,
};

function ask(program: string, args: string[]): { stdout: string; pid: number } {
  const env = { PATH: '/bin:/usr/bin:/usr/sbin', LC_ALL: 'C', TZ: 'UTC' };
  const { stdout, pid } = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: 2 ** 28, timeout: 20_000 });
  return { stdout: stdout ?? '', pid };
}

function commandOf(pid: number): string {
  return ask('ps', ['-ww', '-o', 'command=', '-p', String(pid)]).stdout.trim();
}

/** ps prints the environment after the arguments, and a process that only names the mark does not carry it. */
function showsMark(pid: number, shown: string, marks: Marks): boolean {
  const has = (text: string): boolean => marks.variables.some((variable) => `${text} `.includes(` ${variable} `));
  if (!has(shown)) return false;
  const command = commandOf(pid);
  return has(shown.replace(command, ''));
}

const WITH_ENVIRONMENT = process.platform === 'darwin' ? '-E' : 'e';
const PS_LINE = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+\w+\s+(\w+\s+\d+\s+[\d:]+\s+\d+)\s+(\S+)(.*)$/;

export const psReader: ProcessReader = {
  list(marks): LiveProcess[] {
    const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'ucomm', 'command'].flatMap((name) => ['-o', `${name}=`]);
    const ps = ask('ps', ['-A', '-ww', ...columns, ...(marks ? [WITH_ENVIRONMENT] : [])]);
    const found = ps.stdout.split('\n').flatMap((line): LiveProcess[] => {
      const [, id, parent, group, state = 'Z', time, name = '', shown = ''] = PS_LINE.exec(line) ?? [];
      const pid = Number(id);
      if (state.startsWith('Z') || pid === ps.pid) return [];
      // The start is a date here, so it tells boots apart by itself. macOS shows no session.
      const started = Date.parse(`${time} UTC`);
      const marked = marks !== undefined && showsMark(pid, shown, marks);
      const family = { parent: Number(parent), group: Number(group), session: Number(group) };
      return [{ pid, ...family, started, identity: `${pid} ${started}`, name, marked }];
    });
    if (!found.some(({ pid }) => pid === process.pid)) throw new Refusal('ps does not list the running processes');
    return found;
  },
  now: () => 0,
  identityOf: (pid) => psReader.list().find((entry) => entry.pid === pid)?.identity ?? null,
  argumentsOf: (pid) => commandOf(pid).split(' '),
  folderOf: (pid) => /^n(\/.*)$/m.exec(ask('lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-Fn']).stdout)?.[1] ?? null,
};

export const processReader: ProcessReader = process.platform === 'linux' ? procReader : psReader;
