import assert from 'node:assert/strict';
import { test } from 'node:test';
import { brokenLinks } from '../infra/broken-links.js';

test('when the site is down, every page is reported', async () => {
  const broken = await brokenLinks(() => Promise.reject(new Error('connection refused')));
  assert.deepEqual(broken, ['/hello-world', '/notes-from-the-cafe']);
});
