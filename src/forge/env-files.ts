import { basename, join } from 'node:path';
import { gitIn } from './project-git.ts';

const ENV_FILE = /^\.env(?:\..+)?$|\.env$|^\.dev\.vars$/i;
const SAMPLE = /example|sample|template|defaults|dist\b/i;

/** The files of variables in the owner's own checkout, at any depth. None if the folder is no repository. */
export async function envFilesIn(folder: string): Promise<string[]> {
  // An untracked folder, such as node_modules, is named and not searched.
  const { stdout } = await gitIn(folder).attempt(
    ['ls-files', '-z', '--cached', '--others', '--directory', '--', ':/'],
    { env: { GIT_LITERAL_PATHSPECS: '0' } },
  );
  const isEnvFile = (path: string): boolean => ENV_FILE.test(basename(path)) && !SAMPLE.test(basename(path));
  return stdout
    .split('\0')
    .filter((path) => !path.endsWith('/') && isEnvFile(path))
    .map((path) => join(folder, path));
}
