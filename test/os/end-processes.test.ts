import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'rolldown';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { endMarked, endProcesses } from '../../src/os/end-processes.ts';
import { listFolder, readText } from '../../src/os/files.ts';
import { gitRunsIn, ownsThisProcess } from '../../src/os/process-table.ts';
import { processReader, psReader } from '../../src/os/read-processes.ts';
import { runProcess } from '../../src/os/run-process.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch, until, writeFiles } from '../support/scratch.ts';

const { PATH } = process.env;
const isAlive = (pid) => processReader.list().some((entry) => entry.pid === Number(pid));

function start(program, args, options = {}) {
  const child = spawn(program, args, { env: { PATH }, ...options });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

/** A program for another Node process, with the functions under test in scope. */
async function program(dir, code) {
  const imports = Object.entries({
    runProcess: 'run-process',
    endProcesses: 'end-processes',
    ownsThisProcess: 'process-table',
  }).map(([name, file]) => `import { ${name} } from ${JSON.stringify(join(PACKAGE_ROOT, `src/os/${file}.ts`))};`);
  writeFiles(dir, { 'source.js': [...imports, code].join('\n') });
  await build({ input: join(dir, 'source.js'), platform: 'node', output: { file: join(dir, 'program.mjs') } });
  return join(dir, 'program.mjs');
}

async function outputOf(argv, dir) {
  const lines = [];
  const onLine = (_, line) => lines.push(line);
  await runProcess({ argv, cwd: dir, dir, env: { PATH }, deadlineMs: 60_000, onLine });
  return lines;
}

describe.each([...new Set([processReader, psReader])])('reader %#', (reader) => {
  function useReader() {
    if (reader === processReader) return;
    for (const name of Object.keys(reader)) vi.spyOn(processReader, name).mockImplementation(reader[name]);
    onTestFinished(() => void vi.restoreAllMocks());
  }

  test('ends the marked and their children, and spares one that only names the mark', async () => {
    useReader();
    const value = randomUUID();
    const marked = start('sh', ['-c', 'env -i sleep 100 & echo $!; wait'], { env: { PATH, MARK: value } });
    const [child] = await once(marked.stdout, 'data');
    const bystanders = [
      start('sh', ['-c', 'read line', `MARK=${value}`]),
      start('sleep', ['100'], { env: { PATH, MARK: `${value}2`, OTHER_MARK: value } }),
    ];
    expect(await endMarked('MARK', value)).toBe(true);
    expect([marked.pid, child, ...bystanders.map(({ pid }) => pid)].map(isAlive)).toEqual([false, false, true, true]);
  });

  test('ends what a program leaves behind', async () => {
    useReader();
    const pids = await outputOf(['sh', '-c', 'sleep 100 & echo $!; env -i sleep 100 & echo $!'], scratch());
    expect(pids.map(isAlive)).toEqual([false, false]);
  });

  test('spares a process that has a recorded PID but another start', async () => {
    useReader();
    const dir = scratch();
    const { pid } = start('sleep', ['100'], { detached: true });
    const record = (identity) => writeFiles(dir, { [`${'a'.repeat(32)}.processes`]: `0\n${identity}\n${identity}` });
    const identity = processReader.identityOf(pid);
    for (const other of [identity.replace(' ', ' 1'), `${identity}0`]) {
      record(other);
      expect([await endProcesses(dir), isAlive(pid)]).toEqual([true, true]);
    }
    record(identity);
    expect([await endProcesses(dir), isAlive(pid)]).toEqual([true, false]);
  });
});

test('after kill -9 of the supervisor, another process interrupts the agent and ends its tree', async () => {
  const dir = scratch();
  const script =
    'trap "echo > interrupted; exit" INT; (sleep 100 & echo $! > orphan); echo $$ > leader; sleep 100 & wait';
  const options = { argv: ['sh', '-c', script], cwd: dir, dir: join(dir, 'run'), env: { PATH }, deadlineMs: 60_000 };
  const code = `await runProcess({ ...${JSON.stringify(options)}, onLine() {} });`;
  const supervisor = start(process.execPath, [await program(dir, code)]);
  const leader = Number(await until(() => readText(join(dir, 'leader'))));
  await until(() =>
    listFolder(options.dir).some((name) => readText(join(options.dir, name))?.includes(`\n${leader} `)),
  );
  supervisor.kill('SIGKILL');
  await once(supervisor, 'exit');
  const pids = [leader, readText(join(dir, 'orphan'))];
  expect(pids.map(isAlive)).toEqual([true, true]);
  expect(ownsThisProcess(options.dir)).toBe(false);
  expect([await endProcesses(options.dir), await endProcesses(options.dir)]).toEqual([true, true]);
  expect([...pids.map(isAlive), readText(join(dir, 'interrupted'))]).toEqual([false, false, '\n']);
});

test('when the processes cannot be read, none is ended and the record stays', async () => {
  const dir = scratch();
  writeFiles(dir, { [`${'a'.repeat(32)}.processes`]: '' });
  const list = vi.spyOn(processReader, 'list').mockImplementation(() => {
    throw new Error('unreadable');
  });
  onTestFinished(() => list.mockRestore());
  expect([await endProcesses(dir), listFolder(dir).length, gitRunsIn(dir)]).toEqual([false, 1, true]);
});

test('a descendant that dropped its environment is still known, and never ends itself', async () => {
  const dir = scratch();
  const path = await program(dir, `console.log(ownsThisProcess('.'), await endProcesses('.'), ownsThisProcess('.'));`);
  expect(await outputOf(['env', '-i', process.execPath, path], dir)).toEqual(['true true true']);
  const nested = await program(dir, `console.log(ownsThisProcess('.'));`);
  expect(await outputOf(['sh', '-c', `env -i "$0" "$1" 7>&-; true`, process.execPath, nested], dir)).toEqual(['true']);
  expect(execFileSync(process.execPath, [nested], { cwd: dir, encoding: 'utf8' })).toBe('false\n');
});

test('sees a git at work in any worktree of the repository, but not a reader or one next door', async () => {
  const root = scratch();
  const repository = makeRepository(join(root, 'repo'), { 'team/a': 'a' });
  const inner = makeRepository(join(repository, 'inner'), { a: 'a' });
  git(repository, 'worktree', 'add', join(root, 'linked'));
  const working = async (cwd) => {
    const child = start('git', ['update-ref', '--stdin'], { cwd });
    child.stdin.write('start\n');
    await once(child.stdout, 'data');
  };
  start('git', ['-c', 'a.b=c', 'cat-file', '--batch'], { cwd: repository });
  await working(inner);
  await until(() => !gitRunsIn(repository));
  await working(join(root, 'linked'));
  expect([gitRunsIn(repository), gitRunsIn(join(repository, 'team'))]).toEqual([true, true]);
});
