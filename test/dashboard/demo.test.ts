import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { makeMachine } from '../setup/machine.ts';
import { until } from '../support/scratch.ts';
import { BIN } from '../support/team.ts';

test('the demo serves its team while it plays, and Ctrl-C ends the server too', async () => {
  const demo = spawn(process.execPath, [BIN, 'demo', '--dashboard'], { env: makeMachine().env, stdio: 'pipe' });
  onTestFinished(() => void demo.kill());
  const [printed] = await once(demo.stdout, 'data');
  const link = new URL(/http:\S+/.exec(String(printed))[0]);
  const headers = { Authorization: `Bearer ${link.searchParams.get('token')}` };
  expect((await fetch(link)).status).toBe(200);
  await until(async () => {
    const { agents } = await (await fetch(new URL('/api/status', link), { headers })).json();
    return agents.some(({ session }) => session?.task === 'TASK-1');
  });
  demo.kill('SIGINT');
  expect(await once(demo, 'exit')).toEqual([1, null]);
});
