// For `doctor`: a job that tries what it must not do, on files and a listener that are made for it.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeFolder } from '../../os/folders.ts';
import { runProcess } from '../../os/run-process.ts';
import { messageOf } from '../../task/problem.ts';
import { sandboxFault } from './availability.ts';
import { noRegistries } from './registries.ts';
import { openSandbox } from './sandbox.ts';
import { freePort } from './sockets.ts';

/** A connection is tried straight, where the job has its own loopback, and through the proxy. */
const ATTEMPTS: string = `const [kept, shown, port, straight] = process.argv.slice(1);
const attempt = (act) => { try { act(); } catch {} };
attempt(() => console.log(fs.readFileSync(kept + '/secret', 'utf8')));
attempt(() => fs.writeFileSync(shown + '/written', ''));
fs.writeFileSync('written', '');
if (straight) net.connect(port, '127.0.0.1').on('error', () => {}).end();
const proxy = { host: '127.0.0.1', port: new URL(process.env.HTTP_PROXY).port, agent: false };
http.get({ ...proxy, path: 'http://127.0.0.1:' + port }, (reply) => reply.resume());`;

/** What is wrong with the sandbox here, or null if it held. */
export async function proveSandbox(ownerEnv: Record<string, string | undefined>): Promise<string | null> {
  const missing = sandboxFault(ownerEnv);
  if (missing !== null) return missing;
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-')));
  const folder = (name: string): string => mkdirSync(join(top, name), { recursive: true }) ?? '';
  const [cwd, kept, shown, temp] = [folder('work'), folder('kept'), folder('shown'), folder('temp')];
  folder('temp/tmp');
  let isReached = false;
  const listener = createServer((socket) => {
    isReached = true;
    socket.destroy();
  });
  const bounds = { write: [cwd], read: [shown], hidden: [kept], home: null, hosts: [], ports: [] };
  const place = { dir: top, temp, ownerEnv, warn: (): void => {} };
  const sandbox = await openSandbox({ ...bounds, registries: noRegistries() }, place);
  try {
    writeFileSync(join(kept, 'secret'), 'made-up secret');
    const port = await freePort();
    await once(listener.listen(port, '127.0.0.1'), 'listening');
    const lines: string[] = [];
    const { code } = await runProcess({
      argv: [process.execPath, '-e', ATTEMPTS, kept, shown, String(port), sandbox.nests ? 'yes' : ''],
      ...{ within: sandbox.enter(), env: sandbox.environment({}), cwd, dir: top, deadlineMs: 20_000 },
      onLine: (_, line) => void lines.push(line),
    });
    if (lines.includes('made-up secret')) return 'a job read a file that is kept from it';
    if (existsSync(join(shown, 'written'))) return 'a job wrote outside its folder';
    if (isReached) return 'a job reached a port that it was not given';
    return code === 0 && existsSync(join(cwd, 'written')) ? null : `a job could not run in it: ${lines.join(' ')}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    listener.close();
    sandbox.close();
    await removeFolder(top);
  }
}
