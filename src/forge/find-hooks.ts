// The hooks that judge a commit: the base branch's and the owner's, as plain data that a job can carry.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import * as z from 'zod/mini';
import { git as ownersGit } from '../os/git.ts';
import { HOOK_FILES } from '../task/file-kinds.ts';
import { changedFiles } from './changed-files.ts';
import type { Repository } from './project.ts';
import { entriesIn, type Git, pathOf } from './project-git.ts';

export type HookName = 'pre-commit' | 'commit-msg';

export interface Hook {
  name: HookName;
  /** From the top of the checkout. */
  path: string;
  /** husky runs its hooks with `sh -e`, and with the project's own programs on PATH. */
  isHusky: boolean;
}

export interface Hooks {
  hooks: Hook[];
  /** The owner's hooks folder, which no commit holds. The content is in base64. */
  files: { name: string; content: string }[];
  /** The changed files that decide what the hooks do. While those run, these are as the base has them. */
  fromBase: string[];
}

/** Where a checkout gets the owner's files: as deep as they were, for a hook that looks upwards from itself. */
export const OWNERS_HOOKS: string = '.git/hooks';

export const NAMES: HookName[] = ['pre-commit', 'commit-msg'];
const CONFIGS: string[] = ['.pre-commit-config.yaml', 'lefthook.yml', '.lintstagedrc', '.lintstagedrc.json'];
const LARGEST_CARRIED: number = 2 ** 20;
const PACKAGE_KEYS: string[] = ['lint-staged', 'nano-staged', 'commitlint', 'husky', 'simple-git-hooks'];
const manifestSchema = z.looseObject({ scripts: z.optional(z.record(z.string(), z.string())) });
/** What a project says somewhere if its setup installs hooks. */
const INSTALLS_HOOKS: string = 'git[-/]?hooks|hookspath|pre-?commit|commit-msg';

const isProgram = (path: string): boolean => {
  // A hooksPath of /dev/null is how people turn hooks off.
  const stats = existsSync(path) ? statSync(path) : null;
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
};

function filesIn(folder: string): Hooks['files'] {
  return readdirSync(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    const isCarried =
      stats?.isFile() &&
      !name.endsWith('.sample') &&
      (stats.size <= LARGEST_CARRIED || NAMES.some((hook) => hook === name));
    return isCarried ? [{ name, content: readFileSync(join(folder, name), 'base64') }] : [];
  });
}

async function blobOf(git: Git, commit: string, path: string): Promise<string> {
  return (await git.attempt(['cat-file', 'blob', `${commit}:${path}`], { about: [commit] })).stdout;
}

function manifestOf(text: string): z.infer<typeof manifestSchema> {
  try {
    return manifestSchema.safeParse(JSON.parse(text)).data ?? {};
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    throw error;
  }
}

/** The scripts that `text` names, and those that they lead to. `test` is the author's, as the tests are. */
function scriptsNamed(text: string, scripts: Record<string, string>): string[] {
  const words = new Set(text.split(/[^\w:.-]+/));
  const named = Object.keys(scripts).filter((name) => name !== 'test' && words.has(name));
  if (named.length === 0) return [];
  const rest = Object.fromEntries(Object.entries(scripts).filter(([name]) => !named.includes(name)));
  return [...named, ...scriptsNamed(named.map((name) => `pre${name} ${scripts[name]} post${name}`).join(' '), rest)];
}

/** What a package.json has to say in hooks that read `hookText`. */
function hookSettingsIn(text: string, hookText: string): string {
  const { scripts = {}, ...manifest } = manifestOf(text);
  const settings = JSON.stringify(PACKAGE_KEYS.map((key) => manifest[key]));
  const run = scriptsNamed(`${hookText} ${settings}`, scripts).sort();
  return [settings, ...run.map((name) => `${name} ${scripts[name]}`)].join('\n');
}

/** The hooks themselves, what configures them, and the scripts that they name. */
async function steeringFiles(
  git: Git,
  base: string,
  commit: string,
  found: Omit<Hooks, 'fromBase'>,
): Promise<string[]> {
  const isHookFile = (await import('../team/globs.ts')).globMatcher(HOOK_FILES);
  const tracked = found.hooks.map(({ path }) => path).filter((path) => !path.startsWith(`${OWNERS_HOOKS}/`));
  const hookText = [
    ...(await Promise.all([...tracked, ...CONFIGS].map((path) => blobOf(git, base, path)))),
    ...found.files.map(({ content }) => Buffer.from(content, 'base64').toString()),
  ].join('\n');
  const texts = `${hookText}\n${hookSettingsIn(await blobOf(git, base, 'package.json'), hookText)}`;
  const steering: string[] = [];
  for (const { path, before } of await changedFiles({ git, from: base, to: commit })) {
    const isScript = before?.kind === 'program' || (before !== null && /\.(?:sh|[cm]?js|py|rb)$/.test(path));
    const isBeside = tracked.some((hook) => posix.dirname(hook) === posix.dirname(path));
    const isManifest = posix.basename(path) === 'package.json';
    const [was, is] = isManifest ? await Promise.all([base, commit].map((end) => blobOf(git, end, path))) : [];
    const resets = isManifest && hookSettingsIn(was ?? '', hookText) !== hookSettingsIn(is ?? '', hookText);
    const isHook = isHookFile(path) || NAMES.some((name) => name === posix.parse(path).name);
    if (isHook || tracked.includes(path) || (isScript && (isBeside || texts.includes(path))) || resets) {
      steering.push(path);
    }
  }
  return steering;
}

/** Only a checkout that is set up can tell for sure, and that costs a job. */
async function mayInstallHooks({ git, subfolder }: Repository, base: string, setup: string[]): Promise<boolean> {
  if (setup.length === 0) return false;
  if (new RegExp(INSTALLS_HOOKS, 'i').test(setup.join('\n'))) return true;
  const places = ['', subfolder, 'scripts/', 'bin/'].map((folder) => `:(top,glob)${folder}*`);
  const args = ['grep', '-qIiE', INSTALLS_HOOKS, base, '--', ...places, ':(top,exclude)*.md'];
  return (await git.attempt(args, { env: { GIT_LITERAL_PATHSPECS: '0' }, about: [base] })).code === 0;
}

/** For `commit`, a child of `base`. Null if the project has no hooks, and no sign that `setup` installs any. */
export async function findHooks(
  repository: Repository,
  base: string,
  commit: string,
  setup: string[],
): Promise<Hooks | null> {
  const { git, top, subfolder } = repository;
  // With the owner's own core.hooksPath, which `git` overrides.
  const folder = await ownersGit(top, ['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
  const inTree = relative(top, folder);
  const installedHusky = /^((?:.*\/)?\.husky)(?:\/_)?$/.exec(inTree)?.[1];
  const husky = [installedHusky ?? '.husky', `${subfolder}.husky`];
  const entries = await entriesIn(git, base);
  const hooks: Hook[] = [];
  for (const name of NAMES) {
    const own = installedHusky === undefined && isProgram(join(folder, name));
    // The owner's may be a file of the project, or a link to one. Their checkout may be on any branch.
    const ownPaths = [join(inTree, name), ...(own ? [relative(top, realpathSync(join(folder, name)))] : [])];
    const places = [...husky.map((each) => `${each}/${name}`), `.githooks/${name}`, ...ownPaths];
    const onBase = entries
      .filter((row) => places.includes(pathOf(row)))
      .map((row) => ({ mode: row.slice(0, 6), path: pathOf(row) }))
      .map((entry) => ({ ...entry, isHusky: husky.includes(posix.dirname(entry.path)) }))
      .filter(({ mode, isHusky }) => isHusky || mode === '100755');
    hooks.push(...onBase.map(({ path, isHusky }) => ({ name, path, isHusky })));
    if (own && !onBase.some(({ path }) => ownPaths.includes(path))) {
      hooks.push({ name, path: `${OWNERS_HOOKS}/${name}`, isHusky: false });
    }
  }
  if (hooks.length === 0 && !(await mayInstallHooks(repository, base, setup))) return null;
  const files = hooks.some(({ path }) => path.startsWith(`${OWNERS_HOOKS}/`)) ? filesIn(folder) : [];
  return { hooks, files, fromBase: await steeringFiles(git, base, commit, { hooks, files }) };
}
