import { statSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../../os/git.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { type Finding, fault, note, ok } from './finding.ts';

export async function checkSecrets({ root }: Runtime): Promise<Finding[]> {
  if ((await tryGit(root, ['ls-files', '--error-unmatch', '.env'])).code === 0) {
    return [fault('.env is tracked by git', 'Run git rm --cached .env, commit, and replace each secret that it held.')];
  }
  const file = statSync(join(root, '.env'), { throwIfNoEntry: false });
  if ((await tryGit(root, ['check-ignore', '--quiet', '.env'])).code !== 0) {
    return [(file ? fault : note)('git does not ignore .env', 'Add the line .env to .gitignore.')];
  }
  const isOpen = file !== undefined && (file.mode & 0o044) !== 0;
  return [isOpen ? note('Other users can read .env', 'Run: chmod 600 .env') : ok('git ignores .env')];
}
