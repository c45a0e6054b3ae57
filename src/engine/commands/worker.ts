import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { command } from '../../commands/command.ts';
import { optional, several } from '../../commands/inputs.ts';
import { whole, workerLabel } from '../../team/values.ts';

export const worker = command({
  name: 'worker',
  summary: 'Run jobs for a team on another machine, through the Redis at CREWTAB_REDIS_URL',
  callers: 'anyone',
  input: z.strictObject({
    label: several(workerLabel, 'A name that runs_on may give; by default, default'),
    sessions: optional(whole, 'How many jobs it runs at once; by default 1'),
    dir: optional(z.string(), 'Its folder; by default ~/crewtab-worker'),
  }),
  async run({ root, argv, report }, { label = ['default'], sessions = 1, dir }): Promise<void> {
    const finish = new AbortController();
    // A job's process ends its agent when the worker is gone.
    const onSignal = (): void => (finish.signal.aborted ? process.exit(1) : finish.abort());
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, onSignal);
    const { serve } = await import('../../job/worker/serve.ts');
    const place = resolve(root, dir ?? join(homedir(), 'crewtab-worker'));
    await serve({ dir: place, labels: [...new Set(label)], sessions, argv, report, finish: finish.signal });
    // BullMQ goes on trying a Redis that is away.
    setTimeout(() => process.exit(), 100).unref();
  },
});

export const attempt = command({
  name: 'attempt',
  summary: 'Run one job on a worker. crewtab starts this itself',
  callers: 'anyone',
  input: z.strictObject({ id: z.string(), dir: z.string(), leaseMs: z.number() }),
  run: async (_, { id, dir, leaseMs }): Promise<void> =>
    (await import('../../job/worker/attempt.ts')).runAttempt(dir, id, leaseMs),
});
