// Messages between the hub and a worker, over a Redis stream each way. They are numbered, so each is heard once and in
// order across a reconnection, and one that Redis has lost is noticed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { MINUTE, SECOND } from '../../task/time.ts';
import { type Address, connect, PREFIX } from './redis.ts';

/** After this, Redis forgets a line that nobody closed. */
export const KEPT_MS: number = 10 * MINUTE;

export interface Line {
  send(text: string): void;
  /** `broken` is called if a message is missing. Nothing is heard after that. */
  listen(hear: (text: string) => void, broken: (reason: string) => void): void;
  close(): Promise<void>;
}

/** Waits for a last command, unless Redis is away. */
export async function briefly(command: Promise<unknown>): Promise<void> {
  await Promise.race([command.catch(() => {}), sleep(2 * SECOND, null, { ref: false })]);
}

export function openLine(address: Address, redis: Redis, id: string, end: 'hub' | 'worker'): Line {
  const [up, down] = [`${PREFIX}:line:${id}:up`, `${PREFIX}:line:${id}:down`];
  const [incoming, outgoing] = end === 'hub' ? [up, down] : [down, up];
  // A connection that waits for a message can do nothing else.
  const reader = connect(address);
  let [sent, heard, isOpen] = [0, 0, true];

  async function read(hear: (text: string) => void): Promise<void> {
    while (isOpen) {
      const streams = await reader.xread('COUNT', 64, 'BLOCK', 5 * SECOND, 'STREAMS', incoming, `${heard}-0`);
      const entries = streams?.[0]?.[1] ?? [];
      for (const [number, [, text = '']] of entries) {
        if (number !== `${++heard}-0`) throw new Error('a message is missing');
        if (isOpen) hear(text);
      }
      if (entries.length > 0) redis.xdel(incoming, ...entries.map(([number]) => number)).catch(() => {});
    }
  }

  return {
    send(text): void {
      // Redis refuses one that was sent again. Any other refusal shows as a gap.
      redis.xadd(outgoing, `${++sent}-0`, 'text', text).catch(() => {});
      redis.pexpire(outgoing, KEPT_MS).catch(() => {});
    },
    listen: (hear, broken) => void read(hear).catch(() => isOpen && broken('Redis lost a message')),
    async close(): Promise<void> {
      isOpen = false;
      reader.disconnect();
      await briefly(redis.del(incoming));
    },
  };
}
