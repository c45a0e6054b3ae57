import { expect, test } from 'vitest';
import { findToolchains } from '../../src/setup/init/toolchains.ts';

const npm = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const TEST = npm({ test: 'vitest' });
const PYTEST = '[project]\nname = "a"\n[project.optional-dependencies]\ntest = ["pytest"]\n';

test.each([
  [{ ...TEST, 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [npm({ test: 'echo "Error: no test specified"', lint: 'eslint --fix .' }), 'npm install', ''],
  [
    npm({ test: 'jest --watch', 'test:ci': 'jest', typecheck: 'tsc' }),
    'npm install',
    'npm run typecheck; npm run test:ci',
  ],
  [{ 'package.json': `\uFEFF${TEST['package.json']}`, 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
  [{ ...npm({}, { packageManager: 'yarn@4.1.0' }), 'yarn.lock': '', 'bun.lock': '' }, 'yarn install --immutable', ''],
  [{ ...TEST, 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [{ 'package.json': '{' }, 'npm install', ''],
  [{ 'pyproject.toml': PYTEST, 'uv.lock': '' }, 'uv sync --frozen --extra test', 'uv run --no-sync pytest'],
  [{ 'pyproject.toml': '[tool.poetry]\npytest = "*"' }, 'poetry install', 'poetry run pytest'],
  [
    { 'pyproject.toml': PYTEST },
    "python3 -m venv .venv; .venv/bin/pip install -e '.[test]' pytest",
    '.venv/bin/pytest',
  ],
  [
    { 'requirements.txt': 'django', 'manage.py': '' },
    'python3 -m venv .venv; .venv/bin/pip install -r requirements.txt',
    '.venv/bin/python manage.py test',
  ],
  [{ 'Cargo.toml': '[workspace]', 'Cargo.lock': '' }, 'cargo fetch --locked', 'cargo test --workspace'],
  [{ 'go.mod': '', Makefile: 'test:\n' }, 'go mod download', 'go vet ./...; go test ./...'],
  [{ Gemfile: '', spec: '', ...npm({}), 'package-lock.json': '' }, 'npm ci; bundle install', 'bundle exec rspec'],
  [{ 'composer.json': '{}', 'phpunit.xml.dist': '' }, 'composer install --no-interaction', 'vendor/bin/phpunit'],
  [{ mvnw: '', 'pom.xml': '' }, '', './mvnw --batch-mode verify'],
  [{ Makefile: 'test := 1\ncheck: all\n', 'pyproject.toml': '[tool.ruff]' }, '', 'make check'],
])('%j is set up by "%s" and checked by "%s"', (files, setup, checks) => {
  const found = findToolchains(new Map(Object.entries(files)));
  expect(['setup', 'checks'].map((key) => found.flatMap((each) => each[key]).join('; '))).toEqual([setup, checks]);
});
