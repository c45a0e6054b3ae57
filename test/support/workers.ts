import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePort } from '../../src/job/sandbox/sockets.ts';
import { findProgram } from '../../src/os/find-program.ts';
import { lacks } from './needs.ts';
import { scratch, until, writeFiles } from './scratch.ts';
import { BIN, type TestTeam } from './team.ts';

export const lacksRedis = () =>
  lacks('Redis', findProgram('redis-server', process.env) ? null : 'there is no redis-server on PATH');

/** Runs until the test ends. */
function start(program: string, args: string[], options = {}) {
  const child = spawn(program, args, options);
  const exited = once(child, 'exit');
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, exited, printed: () => printed };
}

/** A real server on a free loopback port. */
export async function startRedis(...more: string[]) {
  const port = String(await freePort());
  const server = start('redis-server', ['--port', port, '--bind', '127.0.0.1', '--save', '', ...more], {
    cwd: scratch(),
  });
  await until(() => server.printed().includes('Ready to accept'));
  return {
    env: { CREWTAB_REDIS_URL: `redis://127.0.0.1:${port}` },
    ask: (...args: string[]) => execFileSync('redis-cli', ['-p', port, ...args], { encoding: 'utf8' }).trim(),
    /** Every command from now on. */
    async watch() {
      const { printed } = start('redis-cli', ['-p', port, 'monitor']);
      await until(printed);
      return printed;
    },
  };
}

/** With a home and a folder of its own. `$WHERE` is its name. */
export async function startWorker(team: TestTeam, name: string, { env = {}, files = {}, label = 'big' } = {}) {
  const home = scratch();
  const dir = join(home, 'crewtab-worker');
  writeFiles(dir, files);
  const options = { cwd: home, env: { ...team.env, HOME: home, WHERE: name, ...env } };
  const worker = start(process.execPath, [BIN, 'worker', '--label', label], options);
  await until(() => worker.printed().includes('takes jobs') || worker.child.exitCode !== null);
  if (worker.child.exitCode !== null) throw new Error(worker.printed());
  return { ...worker, dir };
}
