import assert from 'node:assert/strict';
import { test } from 'node:test';
import { brokenLinks } from '../infra/broken-links.js';

test('a missing page is reported', async () => {
  assert.deepEqual(await brokenLinks(async (address) => ({ ok: address !== '/hello-world' })), ['/hello-world']);
});
