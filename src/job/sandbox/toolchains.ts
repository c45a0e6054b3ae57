// The owner's programs, wherever they are installed, without the rest of the folders that they are in.
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { listFolder } from '../../os/files.ts';

type Environment = Record<string, string | undefined>;

/** Version managers, each with its usual folder. A job has another HOME, so it is told where they are. */
const MANAGERS: Record<string, string> = {
  ASDF_DATA_DIR: '.asdf',
  FNM_DIR: '.local/share/fnm',
  MISE_DATA_DIR: '.local/share/mise',
  MISE_GLOBAL_CONFIG_FILE: '.config/mise/config.toml',
  NVM_DIR: '.nvm',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  SDKMAN_DIR: '.sdkman',
  VOLTA_HOME: '.volta',
};
const INSTALLATIONS: string[] = ['JAVA_HOME', 'GOROOT', 'DEVELOPER_DIR'];
const BESIDE_BIN: string[] = ['lib', 'lib64', 'libexec', 'include', 'share', 'conf', 'pyvenv.cfg', 'Cellar', 'opt'];
/** These hold hundreds of links, and all lead to the system's own files. */
const SYSTEM_BINS: string[] = ['/usr/bin', '/usr/sbin', '/bin', '/sbin'];

export function managerVariables(env: Environment, home: string): Record<string, string> {
  const folders = Object.entries(MANAGERS).map(([name, usual]): [string, string] => [
    name,
    env[name] ?? join(home, usual),
  ]);
  return Object.fromEntries(folders.filter(([, path]) => existsSync(path)));
}

function withLibraries(bin: string, home: string): string[] {
  if (basename(bin) !== 'bin') return [bin];
  // ~/.local/share holds every application's data, keyrings among it.
  const beside = BESIDE_BIN.map((name) => join(dirname(bin), name));
  return [bin, ...beside.filter((path) => path !== join(home, '.local/share'))];
}

/** What a program needs to run: its packages, its installation, or only itself. */
export function installationOf(program: string, home: string): string[] {
  if (!existsSync(program)) return [];
  const real = realpathSync(program);
  const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  if (packages !== undefined) return [packages];
  return basename(dirname(real)) === 'bin' ? withLibraries(dirname(real), home) : [real];
}

/** The browsers that Playwright and Puppeteer have downloaded, by path from HOME. Profiles, with their cookies, lie beside them. */
export function testBrowsers(home: string): string[] {
  const within = (folder: string): string[] => listFolder(join(home, folder)).map((name) => join(folder, name));
  const playwright = ['.cache/ms-playwright', 'Library/Caches/ms-playwright'].flatMap(within);
  return [
    ...playwright.filter((path) => existsSync(join(home, path, 'INSTALLATION_COMPLETE'))),
    ...['chrome', 'chrome-headless-shell', 'firefox']
      .flatMap((browser) => within(join('.cache/puppeteer', browser)))
      .filter((path) => !basename(path).startsWith('.')),
  ];
}

export function toolchains(env: Environment, home: string): string[] {
  const bins = (env.PATH ?? '').split(':').filter((folder) => isAbsolute(folder) && !SYSTEM_BINS.includes(folder));
  const folders = bins.map((folder) => join(folder, '.')).filter((folder) => existsSync(join(folder, '/')));
  const links = folders
    .flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  const all = [
    ...folders.flatMap((folder) => withLibraries(folder, home)),
    ...[process.execPath, ...links].flatMap((program) => installationOf(program, home)),
    ...Object.values(managerVariables(env, home)),
    ...INSTALLATIONS.flatMap((name) => env[name] ?? []),
  ];
  return [...new Set(all)];
}
