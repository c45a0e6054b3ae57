import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../../os/git.ts';
import { locateRepository } from '../git/repository.ts';
import { projectFolder, type Team } from './team.ts';

/** There, a push would publish the user's code too. */
export async function sharesWithCode({ root, settings }: Team): Promise<boolean> {
  if (SIGNS_OF_CODE.some((name) => existsSync(join(root, name)))) return true;
  if ((await locateRepository(root)).prefix !== '') return true;
  const projects = Object.values(settings.projects).map(({ path }) => projectFolder(root, path));
  const [own, ...others] = await Promise.all(
    [root, ...projects].map((folder) => tryGit(folder, ['rev-parse', '--path-format=absolute', '--git-common-dir'])),
  );
  return others.some(({ stdout }) => stdout === own?.stdout);
}

const SIGNS_OF_CODE = [
  'src',
  'lib',
  'app',
  'package.json',
  'pyproject.toml',
  'Cargo.toml',
  'go.mod',
  'Gemfile',
  'pom.xml',
];
