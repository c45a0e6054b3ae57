import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addressOf } from '../src/address.js';
import { articles } from '../src/articles.js';

test('every article is at the words of its title, without their accents', () => {
  assert.deepEqual(articles.map(addressOf), ['/hello-world', '/notes-from-the-cafe']);
});
