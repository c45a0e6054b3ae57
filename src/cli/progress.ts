// Shows on a terminal that a slow command is alive. A long parse blocks the main thread, so another one draws.
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { listFolder } from '../os/files.ts';
import { isLocked } from '../os/lock.ts';
import { CACHE, RUN } from '../store/files/layout.ts';
import type { CliCommand } from './cli-command.ts';
import { screenOf } from './screen.ts';
import { fitted } from './terminal.ts';

const [UNSEEN, SHOWN, OVER] = [0, 1, 2];

/** It only appends, a dot a second, so that it cannot erase a prompt of ssh's or gpg's. */
const TICKER: string = `
const { state, label, dots } = require('node:worker_threads').workerData;
for (let at = 0; at < dots; at++) {
  Atomics.wait(state, 0, at === 0 ? ${UNSEEN} : ${SHOWN}, 1000);
  if (Atomics.compareExchange(state, 0, ${UNSEEN}, ${SHOWN}) === ${OVER}) break;
  require('node:fs').writeSync(2, at === 0 ? label : '.');
}`;

function labelFor({ name, writes, teamless }: CliCommand, root: string): string {
  if (teamless) return `Running ${name}`;
  if (writes && isLocked(join(root, RUN, 'team.lock'))) return `Running ${name} after another command's write`;
  return listFolder(join(root, CACHE)).length === 0 ? 'Reading the queues for the first time' : `Running ${name}`;
}

/** Returns what ends it, which must be called before anything else is printed. */
export function showProgress(command: CliCommand, root: string): () => void {
  const width = Math.min(screenOf(process.stderr).width, 200);
  const label = fitted(labelFor(command, root), width - 1);
  const state = new Int32Array(new SharedArrayBuffer(4));
  new Worker(TICKER, { eval: true, workerData: { state, label, dots: width - label.length } })
    .on('error', () => {})
    .unref();
  return (): void => {
    if (Atomics.exchange(state, 0, OVER) === SHOWN) writeSync(2, '\r\x1b[K');
    Atomics.notify(state, 0);
  };
}
