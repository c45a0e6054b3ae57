import { closeSync, fstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { command } from '../../commands/command.ts';
import { type OpenSession, readSession, sessionFolder } from '../../store/local/sessions.ts';
import { Refusal } from '../../task/problem.ts';
import { LOCK_FD } from '../start/launch.ts';
import { superviseSession } from '../supervisor/supervise.ts';

export const supervise = command({
  name: 'supervise',
  summary: 'Run a claimed session to its end. crewtab starts this itself',
  callers: ['owner'],
  input: z.strictObject({ session: z.string() }),
  async run({ actor: _, ...runtime }, input): Promise<void> {
    const session = readSession(runtime.root, input.session);
    if (
      session === null ||
      fstatSync(LOCK_FD).ino !== statSync(join(sessionFolder(runtime.root, session.id), 'lock')).ino
    ) {
      throw new Refusal('That is not a session which was just claimed', ['To start one: crewtab dispatch <agent>']);
    }
    const shutdown = new AbortController();
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => shutdown.abort());
    let next: OpenSession | null = { session, lock: { fd: LOCK_FD, release: () => closeSync(LOCK_FD) } };
    while (next !== null) next = await superviseSession(runtime, next, shutdown.signal);
  },
});
