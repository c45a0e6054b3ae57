// job/worker/: runs jobs for a hub on another machine, and holds what both ends must agree on. Redis keeps nothing that matters.
import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { Redis, type RedisOptions } from 'ioredis';
import type { Variables } from '../../os/redact.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { SECOND } from '../../task/time.ts';

export const ADDRESS: string = 'CREWTAB_REDIS_URL';
const ALLOW_PLAIN: string = 'CREWTAB_REDIS_ALLOW_PLAIN';
const EXAMPLE: string = `Example, in .env: ${ADDRESS}=rediss://crewtab:PASSWORD@redis.example.com:6379`;
const LOOPBACK: RegExp = /^(localhost|127(\.\d{1,3}){3}|::1)$/i;

/** Every key begins with it, so that an ACL user needs no others. */
export const PREFIX: string = 'crewtab';

export type Address = Pick<RedisOptions, 'host' | 'port' | 'db' | 'username' | 'password' | 'tls'>;

/** No message quotes the address, which holds a password. */
export function readAddress(env: Variables): Address {
  const text = env[ADDRESS]?.trim();
  if (!text) throw new Refusal(`${ADDRESS} is not set`, [EXAMPLE]);
  const url = URL.canParse(text) ? new URL(text) : null;
  const isRedis = url && /^rediss?:$/.test(url.protocol) && url.hostname !== '' && /^\/?\d*$/.test(url.pathname);
  if (!isRedis || /%(?![0-9a-f]{2})/i.test(text)) {
    throw new Refusal(`${ADDRESS} is no Redis address`, [
      EXAMPLE,
      'In the password, write / # ? and % as %2F %23 %3F and %25.',
    ]);
  }
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const isPlain = url.protocol === 'redis:';
  if (isPlain && !LOOPBACK.test(host) && !/^(1|true|yes)$/i.test(env[ALLOW_PLAIN] ?? '')) {
    throw new Refusal(`${ADDRESS} would send code and prompts to ${host} unencrypted`, [
      `Use rediss://, or on a network that you trust, set ${ALLOW_PLAIN}=1.`,
    ]);
  }
  // Node reads this variable only as it starts, which is before .env is.
  const authority = env.NODE_EXTRA_CA_CERTS;
  return {
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    ...(!isPlain && { tls: authority ? { ca: [...rootCertificates, readFileSync(authority, 'utf8')] } : {} }),
  };
}

/** It reconnects for ever, and a command waits for that. So whoever waits for one needs a deadline of its own. */
export function connect(address: Address): Redis {
  const retryStrategy = (tries: number): number => Math.min(tries * 100, SECOND);
  return new Redis({ ...address, maxRetriesPerRequest: null, keepAlive: 10 * SECOND, retryStrategy }).on(
    'error',
    () => {},
  );
}

/** For one short question. It fails at the first error, or after a few seconds. */
export async function askOnce<T>(address: Address, ask: (redis: Redis) => Promise<T>): Promise<T> {
  const redis = connect(address);
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      timer = setTimeout(reject, 5 * SECOND, new Error('no answer'));
      redis.on('error', reject);
      ask(redis).then(resolve, reject);
    });
  } catch (error) {
    const cause = messageOf(error) || 'the connection was refused';
    throw new Refusal(`Redis at ${address.host}:${address.port} cannot be used: ${cause}`);
  } finally {
    clearTimeout(timer);
    redis.disconnect();
  }
}
