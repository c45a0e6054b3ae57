import { expect, test } from 'vitest';
import { readAddress } from '../../../src/job/worker/redis.ts';

const read = (url, more = {}) => readAddress({ CREWTAB_REDIS_URL: url, ...more });

test('plain Redis is for loopback, unless the user says so', () => {
  for (const host of ['localhost', '127.0.0.1', '[::1]']) expect(read(`redis://${host}`).tls).toBeUndefined();
  for (const host of ['redis.example.com', '127.0.0.1.example.com'])
    expect(() => read(`redis://${host}`)).toThrow(/unencrypted/);
  expect(() => read('redis://redis.example.com', { CREWTAB_REDIS_ALLOW_PLAIN: '0' })).toThrow(/unencrypted/);
  expect(read('redis://redis.example.com', { CREWTAB_REDIS_ALLOW_PLAIN: '1' }).host).toBe('redis.example.com');
  expect(read('rediss://me:a%2Fb@redis.example.com:6380/2')).toEqual({
    ...{ host: 'redis.example.com', port: 6380, db: 2 },
    ...{ username: 'me', password: 'a/b', tls: {} },
  });
});

test.each([
  'redis.example.com:6379',
  'https://me:hunter2@example.com',
  'rediss://me:hunter2/x@example.com',
  'rediss://:hunter2%@a',
])('the refusal of %s does not quote it', (url) =>
  expect(() => read(url)).toThrow(/^(?!.*hunter2).*is no Redis address/s),
);
