// Which workers there are. Each says so every few seconds, in a key that expires by Redis's clock.
import type { Redis } from 'ioredis';
import packageJson from '../../../package.json' with { type: 'json' };
import { SECOND } from '../../task/time.ts';
import { type Presence, presenceSchema } from '../../team/workers.ts';
import { PREFIX } from './redis.ts';

export const VERSION: string = packageJson.version;
export const ANNOUNCE_EVERY_MS: number = 3 * SECOND;
export const PRESENT_FOR_MS: number = 15 * SECOND;

const ALL: string = `${PREFIX}:workers`;
const keyOf = (id: string): string => `${PREFIX}:worker:${id}`;

export async function announce(redis: Redis, id: string, presence: Presence): Promise<void> {
  await Promise.all([redis.set(keyOf(id), JSON.stringify(presence), 'PX', PRESENT_FOR_MS), redis.sadd(ALL, id)]);
}

export async function withdraw(redis: Redis, id: string): Promise<void> {
  await redis.del(keyOf(id));
}

export async function listWorkers(redis: Redis): Promise<Presence[]> {
  const ids = await redis.smembers(ALL);
  const texts = ids.length === 0 ? [] : await redis.mget(ids.map(keyOf));
  const gone = ids.filter((_, at) => texts[at] === null);
  if (gone.length > 0) await redis.srem(ALL, gone);
  return texts
    .flatMap((text) => presenceSchema.safeParse(JSON.parse(text ?? 'null')).data ?? [])
    .sort((a, b) => a.name.localeCompare(b.name));
}
