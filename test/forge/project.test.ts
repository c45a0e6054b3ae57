import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkProject } from '../../src/forge/project.ts';
import { git, scratch } from '../support/scratch.ts';
import { site } from './site.ts';

test('a project that cannot be used is told the way out', async () => {
  const { project, path, root } = await site({ 'web/index.html': 'hi' });
  mkdirSync(join(path, 'new'));
  const check = (change) => checkProject({ ...project, ...change });
  expect([await check({}), await check({ path: join(path, 'web') })]).toEqual([null, null]);
  expect(await check({ path: join(root, 'gone') })).toMatch(/no folder.*projects\.site\.path/s);
  expect(await check({ path: scratch() })).toMatch(/git init/);
  expect(await check({ branch: 'master' })).toMatch(/no branch master.*has: main$/s);
  expect(await check({ path: join(path, 'new') })).toMatch(/nothing in .* is committed on main/);
  git(root, 'init', 'empty');
  expect(await check({ path: join(root, 'empty') })).toMatch(/first commit/);
});
