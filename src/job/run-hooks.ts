// A step of the checks: the project's hooks meet the commit as `git commit` would show it to them, staged on its parent.
import { execFile } from 'node:child_process';
import { posix } from 'node:path';
import { type Hook, type HookName, NAMES, OWNERS_HOOKS } from '../forge/find-hooks.ts';
import { type Author, identity, nulSeparated } from '../forge/project-git.ts';
import type { CommandsResult } from '../forge/run-commands.ts';
import { shellWord } from '../os/shell-word.ts';
import { Refusal } from '../task/problem.ts';
import { MINUTE } from '../task/time.ts';
import type { HookStep } from './job.ts';
import type { Shell } from './project-commands.ts';

export type HooksResult =
  | { kind: 'refused'; hook: HookName; output: string; stopped: boolean }
  /** `patch` is what they changed in the commit's files, in base64, and empty if nothing. */
  | { kind: 'accepted'; message: string; patch: string };

/** A checkout in which an author's code has run, so that nothing may touch it from outside the sandbox. */
export type Stage = Shell & { checkout: string };

const MESSAGE: string = '.git/COMMIT_EDITMSG';

function shell({ checkout, within, env }: Stage, script: string, input: string | Buffer = ''): Promise<Buffer> {
  const git = 'git() { command git --literal-pathspecs -c core.hooksPath=/dev/null "$@"; }';
  const [program = '', ...args] = [...within, '/bin/sh', '-ec', `${git}\n${script}`];
  const options = { cwd: checkout, env, maxBuffer: 2 ** 27, timeout: 15 * MINUTE };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { ...options, encoding: 'buffer' }, (error, stdout, stderr) => {
      if (error === null) resolve(stdout);
      else reject(new Refusal('The commit could not be shown to its hooks', String(stderr).trim().split('\n')));
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}

const pathsFrom = async (stage: Stage, script: string): Promise<string[]> =>
  String(await shell(stage, script))
    .split('\0')
    .filter(Boolean);

/** Runs a git command on these paths, if there are any. */
async function onPaths(stage: Stage, command: string, paths: string[]): Promise<void> {
  if (paths.length > 0)
    await shell(stage, `git ${command} --pathspec-from-file=- --pathspec-file-nul`, nulSeparated(paths));
}

function commandFor({ name, path, isHusky }: Hook, author: Author): string {
  const who = Object.entries(identity(author)).map(([variable, value]) => `${variable}=${shellWord(value)}`);
  const how = isHusky ? `PATH="$PWD/node_modules/.bin:$PATH" sh -e ${shellWord(path)}` : shellWord(`./${path}`);
  return `${who.join(' ')} GIT_EDITOR=: ${how}${name === 'commit-msg' ? ` ${MESSAGE}` : ''}`;
}

/** The hooks find the author's version of `fromBase` staged, to judge it, and the base's on disk, to run it. */
async function prepare(stage: Stage, { base, branch, hooks, files, fromBase, message }: HookStep): Promise<void> {
  const ref = shellWord(`refs/heads/${branch}`);
  await shell(stage, `git update-ref ${ref} ${base}; git symbolic-ref HEAD ${ref}; cat > ${MESSAGE}`, message);
  await onPaths(stage, `restore --worktree --source=${base}`, fromBase);
  const staged = new Set(fromBase.length > 0 ? await pathsFrom(stage, 'git ls-files -z') : []);
  await shell(
    stage,
    'git update-index -z --assume-unchanged --stdin',
    nulSeparated(fromBase.filter((path) => staged.has(path))),
  );
  for (const { name, content } of files) {
    const path = shellWord(`${OWNERS_HOOKS}/${name}`);
    await shell(
      stage,
      `mkdir -p ${OWNERS_HOOKS}; rm -f ${path}; cat > ${path}; chmod +x ${path}`,
      Buffer.from(content, 'base64'),
    );
  }
  // Up to husky 8, each hook begins by reading a file that only an install makes.
  for (const { path } of hooks.filter(({ isHusky }) => isHusky)) {
    const folder = shellWord(`${posix.dirname(path)}/_`);
    await shell(stage, `mkdir -p ${folder}; : > ${folder}/husky.sh; echo '*' > ${folder}/.gitignore`);
  }
}

/** Leaves a checkout of `commit`, as it was before, for the checks. */
async function putBack(stage: Stage, commit: string, { fromBase }: HookStep, touched: string[]): Promise<void> {
  const known = new Set(await pathsFrom(stage, 'git ls-files -z'));
  const [kept, gone] = [fromBase.filter((path) => known.has(path)), fromBase.filter((path) => !known.has(path))];
  await shell(stage, 'git update-index -z --no-assume-unchanged --stdin', nulSeparated(kept));
  if (gone.length > 0) await shell(stage, 'xargs -0 rm -f --', nulSeparated(gone));
  await onPaths(stage, 'restore --worktree', [...kept, ...touched]);
  await shell(stage, `git update-ref --no-deref HEAD ${commit}`);
}

/** With those that setup has installed, where the owner and the branch have none of that name. */
async function withInstalled(stage: Stage, { hooks }: HookStep): Promise<Hook[]> {
  const script = `folder=$(command git rev-parse --path-format=relative --git-path hooks)
    for name in ${NAMES.join(' ')}; do if [ -x "$folder/$name" ]; then printf '%s\\0' "$folder/$name"; fi; done`;
  // husky's are stubs for the branch's own.
  const installed = (await pathsFrom(stage, script)).filter((path) => !path.includes('.husky/'));
  return NAMES.flatMap((name) => {
    const known = hooks.filter((hook) => hook.name === name);
    const paths = installed.filter((path) => posix.basename(path) === name);
    return known.length > 0 ? known : paths.map((path) => ({ name, path, isHusky: false }));
  });
}

/** In a checkout of `commit` that has been set up. */
export async function runHooks(stage: Stage, commit: string, step: HookStep): Promise<HooksResult> {
  const hooks = await withInstalled(stage, step);
  await prepare(stage, step);
  const unstaged = (): Promise<string[]> => pathsFrom(stage, 'git diff -z --name-only --ignore-submodules');
  const bySetup = new Set(await unstaged());
  const touched = async (): Promise<string[]> => (await unstaged()).filter((path) => !bySetup.has(path));
  const run = (hook: Hook): Promise<CommandsResult> => stage.run([commandFor(hook, step.author)], stage.checkout);
  for (const hook of hooks) {
    let result = await run(hook);
    if (!result.ok && !result.stopped && hook.name === 'pre-commit') {
      // The pre-commit framework mends files and then fails, so that a person stages them and tries again.
      const own = new Set(await pathsFrom(stage, 'git diff -z --name-only --no-renames --cached'));
      const mended = (await touched()).filter((path) => own.has(path));
      await onPaths(stage, 'add --force', mended);
      if (mended.length > 0) result = await run(hook);
    }
    if (!result.ok) return { kind: 'refused', hook: hook.name, output: result.output, stopped: result.stopped };
  }
  await onPaths(stage, `reset --quiet ${commit}`, step.fromBase);
  const patch = (await shell(stage, `git diff-index --cached --binary --patch ${commit}`)).toString('base64');
  const message = String(await shell(stage, `cat ${MESSAGE}`));
  await putBack(stage, commit, step, await touched());
  return { kind: 'accepted', message, patch };
}
