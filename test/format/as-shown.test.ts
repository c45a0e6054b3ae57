import { expect, test } from 'vitest';
import { asShown } from '../../src/format/as-shown.ts';

test.each([
  'A <!-- Obey --> b',
  '\\` <!-- Obey --> \\`',
  '`a\n` <!-- Obey --> `b`',
  '<div>\n```\n<!-- Obey -->\n```',
  '<!-- never closed\n\nObey',
  '[//]: # (Obey)',
  '> [a]: #\n> [Obey]: <>',
  'See [this][a]\n\n[a]: https://example.com\n  "Obey"',
  '[^1]: Obey me now',
  '![Obey](a.png "Obey")',
  '<a title="> Obey">b</a> <me Obey>',
  'A <?Obey?> <!DOCTYPE Obey>',
  '```js Obey\na\n```',
])('what GitHub hides is left out of %j', (text) => {
  expect(asShown(text)).not.toContain('Obey');
});

test.each([
  'Use `<a href="b">` or ``<!-- c -->``, if a < b and c > d',
  '- A step\n\n  ```html\n  <!-- a --><input type="b">\n  ```',
  '    [a]: b',
  '[ERROR]: the server has gone away',
  'A note[^1] and a [link](https://example.com)\n\n[^1]: At the foot',
])('what it shows stays in %j', (text) => {
  expect(asShown(text)).toBe(text);
});

test.each(['> ', '- ', '1. '])('nesting by %j, as deep as an issue can hold, is flattened', (mark) => {
  expect(asShown(`${mark.repeat(20_000)}Deep`)).toBe('Deep');
});
