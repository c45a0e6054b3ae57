// What a project's files say of how to set it up and check it. Pure: one function for each kind of project.
import * as z from 'zod/mini';

/** By name, what is committed at the project's top: a manifest's text, and for all else an empty one. */
export type TopFiles = Map<string, string>;

export interface Toolchain {
  manager: string;
  setup: string[];
  checks: string[];
}

export const MANIFESTS: RegExp =
  /^((package|composer)\.json|pyproject\.toml|setup\.(py|cfg)|Pipfile|.*requirements.*\.txt|Gemfile|Cargo\.toml|(GNUm|[Mm])akefile)$/;

const manifestSchema = z.object({
  packageManager: z.catch(z.string(), ''),
  scripts: z.catch(z.record(z.string(), z.unknown()), {}),
});

function readManifest(text: string): z.infer<typeof manifestSchema> {
  try {
    return manifestSchema.parse(JSON.parse(text.trim()));
  } catch {
    return { packageManager: '', scripts: {} };
  }
}

/** Of each kind, the first script that ends by itself and rewrites nothing. */
function checkScripts(scripts: Record<string, unknown>): string[] {
  const unfit = /no test specified|--(fix|write|watch(All)?)(?![\w=-])|\bcypress open\b/;
  const kinds = [['lint'], ['typecheck', 'type-check', 'check-types'], ['test', 'test:ci', 'test:unit']];
  return kinds.flatMap((names) => names.find((name) => scripts[name] && !unfit.test(String(scripts[name]))) ?? []);
}

const NODE_LOCKS: [file: string, manager: string][] = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
];

function node(files: TopFiles): Toolchain | null {
  const text = files.get('package.json');
  if (text === undefined) return null;
  const { packageManager, scripts } = readManifest(text);
  const locked = NODE_LOCKS.filter(([file]) => files.has(file)).map(([, manager]) => manager);
  const manager = /^(npm|pnpm|yarn|bun)@/.exec(packageManager)?.[1] ?? locked[0] ?? 'npm';
  const isNewYarn = manager === 'yarn' && (files.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  const exact = manager === 'npm' ? 'npm ci' : `${manager} install --${isNewYarn ? 'immutable' : 'frozen-lockfile'}`;
  const run = (name: string): string => (name === 'test' && manager !== 'bun' ? 'test' : `run ${name}`);
  return {
    manager,
    setup: [locked.includes(manager) ? exact : `${manager} install`],
    checks: checkScripts(scripts).map((name) => `${manager} ${run(name)}`),
  };
}

function python(files: TopFiles): Toolchain | null {
  const lists = [...files.keys()].filter((name) =>
    /^((dev|tests?)[-_])?requirements([-_](dev|tests?))?\.txt$/.test(name),
  );
  const manifests = ['pyproject.toml', 'setup.py', 'setup.cfg', 'Pipfile', ...lists].filter((name) => files.has(name));
  const text = manifests.map((name) => files.get(name)).join('\n');
  const isPackage = files.has('setup.py') || /^\[(project|build-system|tool\.poetry)\]/m.test(text);
  if (!isPackage && lists.length === 0 && !files.has('Pipfile') && !files.has('uv.lock')) return null;
  const usesPytest = text.includes('pytest') || files.has('pytest.ini') || files.has('conftest.py');
  const tests = usesPytest ? ['pytest'] : files.has('manage.py') ? ['python manage.py test'] : [];
  const using = (manager: string, setup: string[], prefix: string = `${manager} run `): Toolchain => ({
    manager,
    setup,
    checks: tests.map((command) => prefix + command),
  });
  const section = (name: string): string => text.split(`[${name}]`)[1]?.split(/^\[/m)[0] ?? '';
  const forTests = (name: string): string[] => section(name).match(/^(dev|tests?|testing)(?= *=)/gm) ?? [];
  const extras = forTests('project.optional-dependencies');
  if (files.has('uv.lock')) {
    const groups = forTests('dependency-groups').filter((group) => group !== 'dev');
    const more = [...extras.map((extra) => ` --extra ${extra}`), ...groups.map((group) => ` --group ${group}`)];
    return using('uv', [`uv sync --frozen${more.join('')}`], 'uv run --no-sync ');
  }
  if (files.has('poetry.lock') || text.includes('[tool.poetry]')) return using('poetry', ['poetry install']);
  if (files.has('pdm.lock')) return using('pdm', ['pdm sync']);
  if (files.has('Pipfile')) return using('pipenv', ['pipenv install --dev']);
  const wanted = [
    ...lists.map((name) => `-r ${name}`),
    ...(isPackage ? [extras.length > 0 ? `-e '.[${extras.join(',')}]'` : '-e .'] : []),
    ...(usesPytest ? ['pytest'] : []),
  ];
  return using('pip', ['python3 -m venv .venv', `.venv/bin/pip install ${wanted.join(' ')}`], '.venv/bin/');
}

function ruby(files: TopFiles): Toolchain | null {
  if (!files.has('Gemfile')) return null;
  const isRails = files.has('config.ru') && /gem ["']rails["']/.test(files.get('Gemfile') ?? '');
  const rake = files.has('Rakefile') && files.has('test') ? ['bundle exec rake test'] : [];
  const others = isRails ? ['bundle exec rails test'] : rake;
  const checks = files.has('.rspec') || files.has('spec') ? ['bundle exec rspec'] : others;
  return { manager: 'bundler', setup: ['bundle install'], checks };
}

function php(files: TopFiles): Toolchain | null {
  const text = files.get('composer.json');
  if (text === undefined) return null;
  const phpunit = [...files.keys()].some((name) => name.startsWith('phpunit.')) ? ['vendor/bin/phpunit'] : [];
  const checks = readManifest(text).scripts.test ? ['composer test'] : phpunit;
  return { manager: 'composer', setup: ['composer install --no-interaction'], checks };
}

function cargo(files: TopFiles): Toolchain | null {
  const text = files.get('Cargo.toml');
  if (text === undefined) return null;
  const setup = [files.has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'];
  return { manager: 'cargo', setup, checks: [text.includes('[workspace]') ? 'cargo test --workspace' : 'cargo test'] };
}

/** Kinds that one file decides. Of those with one manager, the first that fits counts. */
const BY_FILE: [file: string, Toolchain][] = [
  ['go.mod', { manager: 'go', setup: ['go mod download'], checks: ['go vet ./...', 'go test ./...'] }],
  ['mix.exs', { manager: 'mix', setup: ['mix deps.get'], checks: ['mix test'] }],
  ['gradlew', { manager: 'gradle', setup: [], checks: ['./gradlew --no-daemon check'] }],
  ['mvnw', { manager: 'maven', setup: [], checks: ['./mvnw --batch-mode verify'] }],
  ['pom.xml', { manager: 'maven', setup: [], checks: ['mvn --batch-mode verify'] }],
];

function make(files: TopFiles): Toolchain[] {
  const text = files.get('GNUmakefile') ?? files.get('makefile') ?? files.get('Makefile') ?? '';
  const target = ['test', 'check'].find((name) => new RegExp(`^${name} *:(?!=)`, 'm').test(text));
  return target === undefined ? [] : [{ manager: 'make', setup: [], checks: [`make ${target}`] }];
}

/** An application may have several. A Makefile mostly wraps the others, so it counts only where they give no check. */
export function findToolchains(files: TopFiles): Toolchain[] {
  const found = [
    ...[node, python, ruby, php, cargo].flatMap((kind) => kind(files) ?? []),
    ...BY_FILE.filter(([file]) => files.has(file)).map(([, toolchain]) => toolchain),
  ].filter(({ manager }, at, all) => all.findIndex((other) => other.manager === manager) === at);
  return found.some(({ checks }) => checks.length > 0) ? found : [...found, ...make(files)];
}
