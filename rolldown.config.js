import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'rolldown';
import { licenceNotices } from './scripts/licence-notices.js';

const STYLES = 'src/dashboard/page/styles';

const stylesheet = {
  name: 'stylesheet',
  generateBundle() {
    const charts = fileURLToPath(import.meta.resolve('uplot/dist/uPlot.min.css'));
    const own = readdirSync(STYLES).map((name) => `${STYLES}/${name}`);
    const source = [charts, ...own.sort()].map((path) => readFileSync(path, 'utf8')).join('\n');
    // A browser hashes the style after it has made its line ends LF.
    this.emitFile({ type: 'asset', fileName: 'page.css', source: source.replaceAll('\r', '') });
  },
};

/** The same for the CLI and the library, so that they trust each other's caches and no other build's. */
function buildId() {
  const sources = readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'));
  const paths = ['package.json', 'package-lock.json', ...sources.sort().map((name) => `src/${name}`)];
  return hash('sha1', paths.map((path) => readFileSync(path, 'utf8')).join('\0'));
}

// The rule: `dependencies` are loaded from node_modules, where users can update them. What the frequent commands or the
// browser load is bundled, for speed, and is in `devDependencies`.
const installed = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);
const packages = (names) => names.map((name) => new RegExp(`^${name}(/|$)`));

// Each file that a command loads costs as much as 10 KB of code. So each of these modules shares one with all that it
// imports and that no earlier one has taken.
const LOADED_TOGETHER = {
  read: 'cli/commands/board.ts',
  write: 'commands/change.ts',
  heartbeat: 'cli/commands/heartbeat.ts',
  tasks: 'cli/commands/tasks.ts',
  markdown: 'format/queue/index.ts',
  supervisor: 'engine/supervisor/supervise.ts',
  job: 'job/execute.ts',
};
const groups = Object.entries(LOADED_TOGETHER).map(([name, path]) => ({
  name,
  test: (id) => id.endsWith(`/src/${path}`),
}));

const forNode = {
  platform: 'node',
  transform: { define: { CREWTAB_BUILD: JSON.stringify(buildId()) } },
  // These comments would name the folders of the machine that builds.
  experimental: { attachDebugInfo: 'none' },
};

export default defineConfig([
  {
    ...forNode,
    input: { cli: 'src/cli/main.ts' },
    // The library and its types use the installed zod. Every command needs it too, so the CLI has a copy.
    external: packages(installed.filter((name) => name !== 'zod')),
    plugins: [licenceNotices],
    // For bin/load-compiled.js.
    output: {
      dir: 'dist',
      format: 'cjs',
      codeSplitting: { groups },
      dynamicImportInCjs: false,
      comments: false,
      minify: { compress: false, mangle: false, codegen: { removeWhitespace: true, asciiOnly: true } },
      cleanDir: true,
    },
  },
  {
    ...forNode,
    input: { library: 'src/library/index.ts' },
    external: packages(installed),
    output: { dir: 'dist', format: 'esm', chunkFileNames: 'library-[name]-[hash].js' },
  },
  {
    input: { page: 'src/dashboard/page/main.tsx' },
    platform: 'browser',
    tsconfig: 'src/dashboard/page/tsconfig.json',
    plugins: [stylesheet, licenceNotices],
    output: { dir: 'dist/page', format: 'esm', minify: true },
  },
]);
