import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryGit } from '../../src/os/git.ts';
import { git, scratch } from '../support/scratch.ts';

test('git is asked once about an object, and each time about a name or what it could not find', async () => {
  const dir = scratch();
  const env = { GIT_TRACE: join(dir, 'trace') };
  const typeOf = async (name) => (await tryGit(dir, ['cat-file', '-t', name], { env, about: [name] })).stdout;
  const asked = () => readFileSync(env.GIT_TRACE, 'utf8').match(/cat-file/g).length;
  git(dir, 'init');
  const blob = git(dir, 'hash-object', '/dev/null');

  expect(await typeOf(blob)).toBe('');
  git(dir, 'hash-object', '-w', '/dev/null');
  expect([await typeOf(blob), await typeOf(blob), asked()]).toEqual(['blob\n', 'blob\n', 2]);

  git(dir, 'update-ref', 'refs/tags/moving', blob);
  expect(await typeOf('moving')).toBe('blob\n');
  git(dir, 'update-ref', 'refs/tags/moving', git(dir, 'write-tree'));
  expect(await typeOf('moving')).toBe('tree\n');
});
