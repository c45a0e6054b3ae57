// A code repository names its team in its own git config, which all of its worktrees share and no commit carries.
import { spawnSync } from 'node:child_process';
import { dirname, relative, resolve } from 'node:path';
import { git, gitEnvironment } from '../../os/git.ts';

const LOCATE: string[] = ['rev-parse', '--path-format=absolute', '--git-common-dir', '--show-prefix'];

/** `moved` is for one folder, whose team has left it: an old branch still has that team's files. */
type Pointer = 'team' | 'moved';

const keyOf = (pointer: Pointer, prefix: string): string =>
  pointer === 'team' ? 'crewtab.team' : `crewtab./${prefix}.movedTo`;

/** The folder that the pointer names, which may be gone. */
export function readPointer(folder: string, pointer: Pointer): string | null {
  const ask = (args: string[]): string[] =>
    (spawnSync('git', ['-C', folder, ...args], { env: gitEnvironment(), encoding: 'utf8' }).stdout ?? '').split('\n');
  const [common, prefix = ''] = ask(LOCATE);
  const [path] = common ? ask(['config', '--local', '--type=path', keyOf(pointer, prefix)]) : [];
  return common && path ? resolve(dirname(common), path) : null;
}

/** The path is relative, so that the code and its team can be moved together. */
export async function writePointer(folder: string, pointer: Pointer, root: string): Promise<void> {
  const [common = '', prefix = ''] = (await git(folder, LOCATE)).split('\n');
  await git(folder, ['config', '--local', keyOf(pointer, prefix), relative(dirname(common), root)]);
}
