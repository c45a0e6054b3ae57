// What a file's name says of it.

const LOCK_FILE =
  /(?:^|\/)(?:[^/]*\.lock(?:b|file)?|[^/]*[-.]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.(?:work\.)?sum|Package\.resolved)$/;
const MADE_BY_A_TOOL =
  /(?:^|\/)(?:dist|vendor|node_modules|__snapshots__|(?:__)?generated(?:__)?|\.yarn)\/|\.min\.(?:js|css)$|\.(?:map|snap|pb\.go)$|_pb2\.pyi?$|\.(?:gen|generated)\.\w+$/;

export function isGenerated(path: string): boolean {
  return LOCK_FILE.test(path) || MADE_BY_A_TOOL.test(path);
}

/** Not .txt, which is also a list of packages to install, nor .mdx, .html or .svg, which hold code. */
export function isDocument(path: string): boolean {
  return /\.(?:md|markdown|rst|adoc)$/i.test(path);
}

export function isPicture(path: string): boolean {
  return /\.(?:png|jpe?g|gif|webp|avif)$/i.test(path);
}

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|specs?|e2e|cypress|testdata|(?:android|integration)Test|[^/]+\.Tests?|__(?:tests|snapshots|mocks|fixtures)__)\//i;
const TEST_NAME =
  /[._-](?:test|spec|cy|e2e)\.\w+$|(?:^|\/)(?:test[_-][^/]+|(?:tests?|conftest)\.\w+)$|[a-z\d](?:Tests?|Spec)\.\w+$|\.(?:feature|bats)$/;

/** A test, or what only tests use, by the customs of the common languages. */
export function isTest(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}

/** Whoever writes these instructs every later agent, or says what is installed and what git does. */
export const NEVER_UNREAD: string[] = [
  '**/{CLAUDE,CLAUDE.local,AGENTS,AGENTS.override,GEMINI}.md',
  '**/{.claude,.codex,.gemini,.opencode}/**',
  '**/{package.json,.npmrc,.yarnrc*,requirements*.txt,pyproject.toml,setup.py,Gemfile,Cargo.toml,go.mod,Makefile}',
  '**/{.gitattributes,.gitmodules,.gitignore}',
];

/** Git hooks, and what configures the usual ones. Once merged, they run on the machine of everyone who commits. */
export const HOOK_FILES: string[] = [
  '**/{.husky,.githooks,.lefthook}/**',
  '**/{.pre-commit-config.yaml,lefthook.y*ml,.lefthook.y*ml,.gitleaks.toml,.gitleaksignore,.secretlintrc*}',
  '**/{.lintstagedrc*,lint-staged.config.*,.commitlintrc*,commitlint.config.*}',
];
