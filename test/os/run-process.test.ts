import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { bubblewrapArguments, layOut } from '../../src/job/sandbox/mounts.ts';
import { readText } from '../../src/os/files.ts';
import { processReader } from '../../src/os/read-processes.ts';
import { MAX_LINE_LENGTH, runProcess } from '../../src/os/run-process.ts';
import { lacksSandbox } from '../support/needs.ts';
import { scratch, until } from '../support/scratch.ts';

function run(script, options = {}) {
  const cwd = scratch();
  const dir = join(cwd, 'run');
  const lines = [];
  const result = runProcess({
    argv: ['sh', '-c', script],
    cwd,
    dir,
    env: { PATH: process.env.PATH },
    deadlineMs: 60_000,
    onLine: (stream, line) => lines.push(stream === 'stdout' ? line : `! ${line}`),
    ...options,
  });
  return { cwd, dir, lines, result };
}

const living = (pids) => processReader.list().filter(({ pid }) => pids.includes(String(pid)));
const onLinux = test.runIf(process.platform === 'linux');

test('gives the input, the lines of both streams and the exit code, and leaves no record', async () => {
  const { lines, result, dir } = run('cat; echo oops >&2; exit 3', { input: 'é\r\n\nlast' });
  expect(await result).toEqual({ ending: 'exited', code: 3, reason: 'sh exited with code 3' });
  expect(lines.toSorted()).toEqual(['', '! oops', 'last', 'é']);
  expect(readdirSync(dir)).toEqual([]);
});

test('a program may leave its input unread', async () => {
  expect(await run('true', { input: 'x'.repeat(2 ** 22) }).result).toMatchObject({ code: 0 });
});

test.each([
  [{ argv: ['no-such-program'] }, 'no-such-program was not found'],
  [{ cwd: '/no/such/folder' }, 'there is no folder /no/such/folder'],
  [{ argv: [] }, 'could not start'],
])('says why a program did not start: %j', async (options, reason) => {
  expect(await run('', options).result).toEqual({
    ending: 'not-started',
    code: null,
    reason: expect.stringContaining(reason),
  });
});

test('the deadline ends a program that keeps talking, and silence is a stall', async () => {
  const talker = run('while :; do echo .; sleep 0.02; done', { deadlineMs: 2000, stallMs: 1500 });
  const silent = run('exec sleep 100', { stallMs: 100 });
  expect([(await talker.result).ending, (await silent.result).ending]).toEqual(['deadline', 'stalled']);
});

test('a limit of months does not overflow a timer', async () => {
  expect(await run('sleep 0.1', { deadlineMs: 2 ** 33, stallMs: 2 ** 33 }).result).toMatchObject({ ending: 'exited' });
});

test('a night of sleep is neither a deadline nor a stall', async () => {
  const { result, lines } = run('echo up; sleep 1.3', { stallMs: 30_000 });
  await until(() => lines.length);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 8 * 3600_000);
  expect(await result.finally(() => clock.mockRestore())).toMatchObject({ ending: 'exited', code: 0 });
});

test('stopping interrupts first, and what the program then prints is kept', async () => {
  const stop = new AbortController();
  const { lines, result } = run('trap "echo cost; exit 0" INT; echo up; sleep 100 & wait', { signal: stop.signal });
  await until(() => lines.length);
  stop.abort();
  expect(await result).toMatchObject({ ending: 'stopped', code: 0 });
  expect(lines).toEqual(['up', 'cost']);
});

test('nothing starts once it has been stopped', async () => {
  const { lines, result } = run('echo ran', { signal: AbortSignal.abort() });
  expect([(await result).ending, lines]).toEqual(['stopped', []]);
});

onLinux.each([
  ['holds the pipe', 'sleep 100 & echo $!'],
  ['left the session', 'setsid sleep 100 & echo $!'],
  ['cleared its environment and closed its files', 'env -i sleep 100 7>&- & echo $!'],
  ['left the session and cleared its environment', 'setsid env -i sleep 100 & echo $!'],
  ['shed every mark, but was seen', 'setsid env -i sleep 100 7>&- & echo $!; sleep 1.5'],
  ['ignores SIGTERM', 'trap "" TERM; setsid sleep 100 & echo $!'],
])('ends a leftover that %s', async (_, script) => {
  const { lines, result } = run(`${script}; sleep 0.1`);
  expect(await result).toMatchObject({ ending: 'exited', code: 0 });
  expect(lines).toEqual([expect.stringMatching(/^\d+$/)]);
  expect(living(lines)).toEqual([]);
});

onLinux('ends a tree that ignores signals and keeps starting unmarked children', async () => {
  const loop = 'while :; do setsid env -i sleep 100 7>&- & echo $! >> pids; sleep 0.05; done';
  const { cwd, result } = run(`trap "" INT TERM; ${loop}`, { deadlineMs: 300 });
  expect(await result).toMatchObject({ ending: 'deadline', reason: 'sh ran out of time' });
  const pids = readText(join(cwd, 'pids')).split('\n');
  expect(pids.length).toBeGreaterThan(3);
  expect(living(pids)).toEqual([]);
});

test('an overlong line is cut, and the next is whole', async () => {
  const { lines, result } = run('head -c 30000000 /dev/zero; echo; echo next');
  await result;
  expect(lines.map((line) => line.length)).toEqual([MAX_LINE_LENGTH, 4]);
});

test('a listener that throws ends the program, and the error reaches the caller', async () => {
  const pids = [];
  const onLine = (_, line) => {
    pids.push(line);
    throw new Error('disk full');
  };
  await expect(run('echo $$; exec sleep 100', { onLine }).result).rejects.toThrow('disk full');
  expect(living(pids)).toEqual([]);
});

test.skipIf(process.platform !== 'linux' || lacksSandbox())(
  'in the sandbox, a process that has shed its marks, its session and its parent still ends with the job',
  async () => {
    const name = `escaper-${randomUUID()}`;
    const escapers = () => processReader.list().filter(({ pid }) => processReader.argumentsOf(pid).at(-1) === name);
    const stopper = new AbortController();
    const { result } = run(`(env -i setsid sh -c 'sleep 100; :' ${name} 7>&- &); exec sleep 100`, {
      within: ['bwrap', ...bubblewrapArguments(layOut([])), '--'],
      signal: stopper.signal,
    });
    await until(() => escapers().length > 0);
    stopper.abort();
    expect((await result).reason).toBe('sh was stopped');
    expect(escapers()).toEqual([]);
  },
);
