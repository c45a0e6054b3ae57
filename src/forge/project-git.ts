import { type GitOptions, type GitResult, git, tryGit } from '../os/git.ts';

export interface Author {
  name: string;
  email: string;
}

/** The checks are the gate: no hook or preference of the project may keep work from being saved, or leave a daemon. */
const SETTINGS = Object.entries({
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.safecrlf': 'false',
  'core.quotePath': 'false',
  'commit.gpgSign': 'false',
  'maintenance.auto': 'false',
  'merge.autoStash': 'false',
  'rerere.enabled': 'false',
  'submodule.recurse': 'false',
});

/** git, aimed at one place. */
export interface Git {
  /** What it printed. A failure is a refusal. */
  run(args: string[], options?: GitOptions): Promise<string>;
  /** For output that `-z` has separated. */
  list(args: string[], options?: GitOptions): Promise<string[]>;
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
}

export function gitIn(cwd: string, variables: Record<string, string> = {}): Git {
  const inherited = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const env = {
    ...Object.fromEntries(
      SETTINGS.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${inherited + index}`, key],
        [`GIT_CONFIG_VALUE_${inherited + index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(inherited + SETTINGS.length),
    GIT_LITERAL_PATHSPECS: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    ...variables,
  };
  // A large checkout may take minutes.
  const complete = (options?: GitOptions): GitOptions => ({
    timeoutMs: 15 * 60_000,
    ...options,
    env: { ...env, ...options?.env },
  });
  return {
    run: (args, options) => git(cwd, args, complete(options)),
    list: async (args, options) => (await git(cwd, args, complete(options))).split('\0').filter(Boolean),
    attempt: (args, options) => tryGit(cwd, args, complete(options)),
  };
}

export function nulSeparated(items: string[]): string {
  return items.map((item) => `${item}\0`).join('');
}

export function identity({ name, email }: Author): Record<string, string> {
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}

/** The object for each name, or null where there is none. */
export async function resolveNames(git: Git, names: string[]): Promise<(string | null)[]> {
  const found = await git.run(['cat-file', '--batch-check=%(objectname)'], { input: `${names.join('\n')}\n` });
  return found.split('\n').map((line) => (/^[0-9a-f]+$/.test(line) ? line : null));
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (
    older === newer ||
    (await git.attempt(['merge-base', '--is-ancestor', older, newer], { about: [older, newer] })).code === 0
  );
}

export function commitTree(
  git: Git,
  tree: string,
  parents: string[],
  author: Author,
  message: string,
  { about }: Pick<GitOptions, 'about'> = {},
): Promise<string> {
  const args = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
  return git.run(['commit-tree', tree, ...args], { input: `${message.trimEnd()}\n`, env: identity(author), about });
}

/** A mode is all zeros where there is no file. */
export interface Difference {
  path: string;
  modes: [before: string, after: string];
  objects: [before: string, after: string];
}

/** A rename counts at both ends. */
export async function differencesBetween(git: Git, from: string, to: string): Promise<Difference[]> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to];
  const rows = (await git.run(args, { about: [from, to] })).matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g);
  return Array.from(rows, ([, was = '', is = '', old = '', object = '', path = '']) => ({
    path,
    modes: [was, is],
    objects: [old, object],
  }));
}

export async function pathsBetween(git: Git, from: string, to: string): Promise<string[]> {
  return (await differencesBetween(git, from, to)).map(({ path }) => path);
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return git.run(['rev-parse', `${commit}^{tree}`], { about: [commit] });
}

/** Every file of a tree or a commit, each as `MODE TYPE OBJECT<tab>PATH`. */
export function entriesIn(git: Git, tree: string): Promise<string[]> {
  return git.list(['ls-tree', '-r', '-z', tree], { about: [tree] });
}

export const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
