import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePort } from '../../src/job/sandbox/sockets.ts';
import { listFolder } from '../../src/os/files.ts';
import { findProgram } from '../../src/os/find-program.ts';
import { scratch, until } from './scratch.ts';

const DEBIAN = listFolder('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`);
export const INITDB = findProgram('initdb', { PATH: [...DEBIAN, process.env.PATH].join(':') });

/** A real server on a free loopback port, until the test ends. Its user `site` needs no password. */
export async function startPostgres() {
  const [cwd, port, bin] = [scratch(), await freePort(), dirname(INITDB)];
  chmodSync(cwd, 0o777);
  // It will not run as root.
  const options = { cwd, env: {}, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  execFileSync(INITDB, ['-D', 'data', '-U', 'site', '-A', 'trust', '--no-sync'], options);
  const args = ['-D', 'data', '-F', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  const server = spawn(join(bin, 'postgres'), args, { ...options, stdio: 'ignore' });
  onTestFinished(async () => void (server.kill('SIGQUIT') && (await once(server, 'exit'))));
  const client = ['-h', '127.0.0.1', '-p', String(port), '-U', 'site', '-At'];
  const query = (sql: string, database = 'postgres') =>
    spawnSync(join(bin, 'psql'), [...client, '-d', database, '-c', sql], { env: {}, encoding: 'utf8' }).stdout.trim();
  await until(() => query('select 1') === '1');
  return { port, query };
}
