import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Project, Repository } from '../../forge/project.ts';
import type { Git } from '../../forge/project-git.ts';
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
  const { stdout } = await git.attempt(args, { env: { GIT_LITERAL_PATHSPECS: '0' } });
  return stdout
    .split('\n')
    .some((line) => line !== '' && !/^[^:]*:\s*"(husky|husky install|patch-package)",?\s*$/.test(line));
}

async function inputsIn({ git }: Repository, commands: string[], tree: string): Promise<string[]> {
  const bare = commands.map((command) => command.trim().replace(/( +--?[\w=:,./-]+)+$/, ''));
  const files = bare.flatMap((command) => INSTALLERS.find(([known]) => known.test(command))?.[1] ?? []);
  if (files.length < commands.length) return [tree];
  if (files.length === 0) return [];
  const withScripts = files.includes(NODE_FILES) && !commands.every((command) => command.includes('--ignore-scripts'));
  if (withScripts && (await runsOwnScripts(git, tree))) return [tree];
  const entries = await git.list(['ls-tree', '-r', '-z', tree]);
  const isInput = (entry: string): boolean => files.some((pattern) => pattern.test(entry.replace(/^.*?\t/, '')));
  return entries.filter((entry) => entry.startsWith('160000') || isInput(entry));
}

/** Changes whenever setup has to run again. What it makes may hold the folders' paths, so those count too. */
export async function setupInputs(
  project: Project,
  repository: Repository,
  dir: string,
  tree: string,
): Promise<string> {
  const place = [posix.join(dir, repository.subfolder), repository.common];
  const inputs = [place, project.setup, copyStamps(project), await inputsIn(repository, project.setup, tree)];
  return createHash('sha1').update(JSON.stringify(inputs)).digest('hex');
}
