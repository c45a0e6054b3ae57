import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT, scratch, writeFiles } from '../support/scratch.ts';

test.each([
  ['an import from a layer above', { 'store/a.ts': "import { b } from '../engine/b.ts';" }, 'from a layer above'],
  ['a pure layer that reads files', { 'task/a.ts': "import { readFileSync } from 'node:fs';" }, 'is pure'],
  [
    'a circle between folders, though no file is in one',
    {
      'store/sync/up/a.ts': "import type { B } from '../down/b.ts';",
      'store/sync/down/c.ts': "const d = await import('../up/d.ts');",
    },
    'A circle: store/sync/',
  ],
])('the linter refuses %s', (_, files, fault) => {
  const source = scratch();
  writeFiles(source, files);
  const { status, stderr } = spawnSync(process.execPath, [join(PACKAGE_ROOT, 'scripts/check-imports.js'), source]);
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining(fault)]);
});
