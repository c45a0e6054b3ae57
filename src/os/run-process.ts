import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf } from '../task/problem.ts';
import { startAwakeClock } from './awake-clock.ts';
import { endTree } from './end-processes.ts';
import { hasCode } from './files.ts';
import { forgetTree, lookAt, MARK_VARIABLE, markedTree, marksFor, recordTree, type Tree } from './process-tree.ts';
import { MARK_FD, processReader } from './read-processes.ts';
import { keyHider } from './redact.ts';

export interface ProcessOptions {
  argv: string[];
  /** A sandbox's program, with its arguments, that it runs under. */
  within?: string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Record<string, string | undefined>;
  input?: string | Readable;
  /** A private folder, where the process tree is recorded for `endProcesses`. */
  dir: string;
  deadlineMs: number;
  stallMs?: number;
  /** While it is true, silence is no stall. */
  isBusy?(): boolean;
  signal?: AbortSignal;
  onLine(stream: 'stdout' | 'stderr', line: string): void;
}

export interface ProcessResult {
  ending: 'exited' | 'deadline' | 'stalled' | 'stopped' | 'not-started';
  /** Null if a signal ended it, or it never ran. */
  code: number | null;
  reason: string;
}

export const MAX_LINE_LENGTH = 4 * 2 ** 20;
const TICK_MS = 1000;
const DRAIN_MS = 500;

const CUT_SHORT = { deadline: 'ran out of time', stalled: 'printed nothing for too long', stopped: 'was stopped' };
type Cause = keyof typeof CUT_SHORT | 'exited';

/** The rest of an overlong line is dropped. Returns a function that gives out a last line with no newline. */
function readLines(stream: Readable | null, onLine: (line: string) => void): () => void {
  const hideKey = keyHider();
  let line = '';
  const finishLine = (): void => {
    onLine(hideKey(line.endsWith('\r') ? line.slice(0, -1) : line));
    line = '';
  };
  stream?.setEncoding('utf8').on('data', (chunk: string) => {
    chunk.split('\n').forEach((part, index) => {
      if (index > 0) finishLine();
      line += part.slice(0, MAX_LINE_LENGTH - line.length);
    });
  });
  return () => {
    if (line !== '') finishLine();
  };
}

function start({ argv, within = [], cwd, env, dir }: ProcessOptions, id: string): ChildProcess {
  const [program = '', ...args] = [...within, ...argv];
  // Deleted at once, so that nothing but an heir of the child can have it open.
  const mark = openSync(join(dir, id), 'w');
  try {
    rmSync(join(dir, id));
    return spawn(program, args, {
      cwd,
      env: { ...env, [MARK_VARIABLE]: id },
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', ...Array<'ignore'>(MARK_FD - 3).fill('ignore'), mark],
    });
  } finally {
    closeSync(mark);
  }
}

function whyNotStarted({ argv, cwd }: ProcessOptions, error: unknown): string {
  if (!existsSync(cwd)) return `${argv[0]} could not start: there is no folder ${cwd}`;
  if (hasCode(error, 'ENOENT')) return `${argv[0]} was not found`;
  return `${argv[0]} could not start: ${messageOf(error)}`;
}

/** Keeps the record current, so that a descendant is still known after it has shed its marks and its parent. */
function trackTree(dir: string, id: string, tree: Tree, leader: number): () => void {
  let recorded = '';
  const track = (update: () => void): void => {
    try {
      update();
      const members = [...tree.members].join();
      if (members !== recorded) recordTree(dir, id, tree);
      recorded = members;
    } catch {
      // A full disk or a failed ps must not end the work. The mark is on record, and the next tick tries again.
    }
  };
  track(() => {
    // Until Node has collected the leader, its PID can be nobody else's.
    tree.circles.add(leader);
    tree.leaders = [processReader.identityOf(leader) ?? ''];
    tree.members = new Set(tree.leaders);
  });
  return () => track(() => lookAt(tree));
}

/** Waits for the first reason to end. Timers are short, so that no duration can overflow one. */
function supervise(
  child: ChildProcess,
  limits: ProcessOptions,
  signal: AbortSignal,
  track: () => void,
): Promise<Cause> {
  const { deadlineMs, stallMs = Number.POSITIVE_INFINITY, isBusy } = limits;
  const clock = startAwakeClock();
  let lastOutput = 0;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', () => {
      lastOutput = clock.now();
    });
  }
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout | undefined;
    const end = (cause: Cause): void => {
      clearTimeout(timer);
      timer = undefined;
      clock.stop();
      resolve(cause);
    };
    const wait = (): void => {
      const pause = Math.min(deadlineMs, lastOutput + stallMs) - clock.now();
      // By way of setImmediate, so that output which is waiting to be read counts before a stall is declared.
      timer = setTimeout(() => setImmediate(tick), Math.max(1, Math.min(pause, TICK_MS)));
    };
    const tick = (): void => {
      if (timer === undefined) return;
      if (isBusy?.()) lastOutput = clock.now();
      if (clock.now() >= deadlineMs) end('deadline');
      else if (clock.now() - lastOutput >= stallMs) end('stalled');
      else {
        track();
        wait();
      }
    };
    child.once('exit', () => end('exited'));
    signal.addEventListener('abort', () => end('stopped'));
    wait();
  });
}

/** Runs a program, and returns when it and everything that it started have ended. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  const { argv, dir, signal } = options;
  if (signal?.aborted) return { ending: 'stopped', code: null, reason: `${argv[0]} ${CUT_SHORT.stopped}` };
  const id = randomBytes(16).toString('hex');
  const tree = markedTree(marksFor([id], processReader.now()));
  let child: ChildProcess;
  try {
    recordTree(dir, id, tree);
    child = start(options, id);
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
  } catch (error) {
    if (existsSync(dir)) forgetTree(dir, id);
    return { ending: 'not-started', code: null, reason: whyNotStarted(options, error) };
  }
  const track = trackTree(dir, id, tree, child.pid);

  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const failures: unknown[] = [];
  const flushes = (['stdout', 'stderr'] as const).map((stream) =>
    readLines(child[stream], (line) => {
      try {
        options.onLine(stream, line);
      } catch (error) {
        // Thrown from a stream's event, it would end this process and leave the child running unwatched.
        if (failures.length === 0) failures.push(error);
        stop();
      }
    }),
  );
  const closed = new Promise((resolve) => child.once('close', resolve));
  // The child may exit without reading its input.
  const stdin = child.stdin?.on('error', () => {});
  if (stdin && typeof options.input === 'object') options.input.pipe(stdin);
  else stdin?.end(options.input);
  signal?.addEventListener('abort', stop);
  // No process can leave a namespace or lose its ancestors in it, so one look at the end finds them all.
  const isEnclosed = options.within?.includes('--unshare-pid');
  const ending = await supervise(child, options, stopper.signal, isEnclosed ? () => {} : track);
  signal?.removeEventListener('abort', stop);
  // A program that is slow to end gets no more answers to go on with.
  if (typeof options.input === 'object') options.input.unpipe();

  const allGone = await endTree(tree);
  if (allGone) forgetTree(dir, id);
  child.kill('SIGKILL');
  // A process that we could not find or end may hold the pipes open for ever.
  await new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    closed.then(() => resolve(clearTimeout(timer)));
  });
  for (const stream of child.stdio) stream?.destroy();
  child.unref();
  for (const flush of flushes) flush();
  if (failures.length > 0) throw failures[0];

  const code = child.exitCode;
  const exit = code === null ? `was killed by ${child.signalCode}` : `exited with code ${code}`;
  const survivors = allGone ? '' : ', and some of its processes could not be ended';
  return { ending, code, reason: `${argv[0]} ${ending === 'exited' ? exit : CUT_SHORT[ending]}${survivors}` };
}
