import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Project, Repository } from '../../forge/project.ts';
import { entriesIn, type Git, pathOf } from '../../forge/project-git.ts';
import { copyStamps } from './copy-in.ts';

const NODE_FILES: RegExp =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.pnpmfile\.cjs|yarn\.lock|bun\.lockb?|bunfig\.toml|\.(npm|yarn|nvm)rc(\.yml)?|[^/]+\.(patch|tgz))$|(^|\/)\.yarn\//;

/** Installers, and the files that decide what they install. Flags may follow, and no other word. */
const INSTALLERS: [command: RegExp, files: RegExp][] = [
  [/^(npm (ci|install|i)|(pnpm|bun) (install|i)|yarn( install)?)$/, NODE_FILES],
  [/^(uv sync|poetry install)$/, /(^|\/)(pyproject\.toml|(uv|poetry)\.(lock|toml)|\.python-version)$/],
  [/^bundle( install)?$/, /(^|\/)(Gemfile(\.lock)?|[^/]+\.gemspec|\.ruby-version|\.bundle\/config)$/],
  [/^cargo fetch$/, /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?)$/],
  [/^go mod download$/, /(^|\/)go\.(mod|sum|work)$/],
];

/** A package's own install scripts may read any file, as `prisma generate` does. */
async function runsOwnScripts(git: Git, tree: string): Promise<boolean> {
  const scripts = '"((pre|post)?install|prepare)"[[:space:]]*:[[:space:]]*"';
  const args = ['--no-literal-pathspecs', 'grep', '-h', '-E', scripts, tree, '--', ':(glob)**/package.json'];
  const { stdout } = await git.attempt(args, { env: { GIT_LITERAL_PATHSPECS: '0' }, about: [tree] });
  return stdout
    .split('\n')
    .some((line) => line !== '' && !/^[^:]*:\s*"(husky|husky install|patch-package)",?\s*$/.test(line));
}

const installerOf = (command: string): RegExp | undefined => {
  const bare = command.trim().replace(/( +--?[\w=:,./-]+)+$/, '');
  return INSTALLERS.find(([known]) => known.test(bare))?.[1];
};

/** The tree's entries that these commands read. Null if that may be any of them. */
async function inputsIn(
  project: Project,
  repository: Repository,
  commands: string[],
  tree: string,
): Promise<string[] | null> {
  const { git, subfolder } = repository;
  const entriesWhere = async (isInput: (path: string) => boolean): Promise<string[]> =>
    (await entriesIn(git, tree)).filter((entry) => entry.startsWith('160000') || isInput(pathOf(entry)));
  if (commands.length === 0) return [];
  const files = commands.flatMap((command) => installerOf(command) ?? []);
  const isInstalledFrom = (path: string): boolean => files.some((pattern) => pattern.test(path));
  if (project.setup_inputs) {
    const isNamed = (await import('../../team/globs.ts')).globMatcher(project.setup_inputs);
    return entriesWhere((path) => isInstalledFrom(path) || isNamed(posix.relative(`/${subfolder}`, `/${path}`)));
  }
  if (files.length < commands.length) return null;
  const withScripts = files.includes(NODE_FILES) && !commands.every((command) => command.includes('--ignore-scripts'));
  return withScripts && (await runsOwnScripts(git, tree)) ? null : entriesWhere(isInstalledFrom);
}

/**
 * The first commands of the setup, which a copy of their files can stand for. Any other may act outside the checkout,
 * as a migration does. Poetry names its virtualenv after the checkout's path.
 */
export function copyableSetup({ setup, setup_inputs }: Project): string[] {
  const end = setup.findIndex((command) => /\bpoetry\b/.test(command) || !(setup_inputs || installerOf(command)));
  return end === -1 ? setup : setup.slice(0, end);
}

/** An installer may copy or compile the project's own sources, and then every file is its input. */
async function installsSources({ git }: Repository, commands: string[], tree: string): Promise<boolean> {
  const signs =
    '"file:|"injected"|inject-workspace|injectWorkspace|maturin|scikit.build|mesonpy|ext.modules|RustExtension|directory = "';
  const manifests = ['package.json', '.npmrc', 'pnpm-workspace.yaml', 'pyproject.toml', 'setup.py', 'uv.lock'];
  const args = [
    '--no-literal-pathspecs',
    'grep',
    '-q',
    '-E',
    signs,
    tree,
    '--',
    ...manifests.map((name) => `:(glob)**/${name}`),
  ];
  if (commands.some((command) => /--no-editable|--install-links/.test(command))) return true;
  return (await git.attempt(args, { env: { GIT_LITERAL_PATHSPECS: '0' }, about: [tree] })).code !== 1;
}

/** Two trees with the same can share one run of `copyableSetup`. Null if no two can. */
export async function copyInputs(project: Project, repository: Repository, tree: string): Promise<string[] | null> {
  const commands = copyableSetup(project);
  const [inputs, readsAll] = await Promise.all([
    inputsIn(project, repository, commands, tree),
    !project.setup_inputs && installsSources(repository, commands, tree),
  ]);
  return readsAll ? null : inputs;
}

/** Changes whenever setup has to run again. What it makes may hold the folders' paths, so those count too. */
export async function setupInputs(
  project: Project,
  repository: Repository,
  dir: string,
  tree: string,
): Promise<string> {
  const place = [posix.join(dir, repository.subfolder), repository.common];
  const files = (await inputsIn(project, repository, project.setup, tree)) ?? [tree];
  const inputs = [place, project.setup, copyStamps(project), files];
  return createHash('sha1').update(JSON.stringify(inputs)).digest('hex');
}
