// The package registries of a project. Its own tools say which they are, given the files of its reviewed branch.
import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import type { Repository } from '../../forge/project.ts';
import { entriesIn, pathOf } from '../../forge/project-git.ts';
import { readText } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { shortMemory } from '../../os/short-memory.ts';
import { credentialsOf } from './upstream.ts';

type Environment = Record<string, string | undefined>;

export interface Registries {
  urls: string[];
  /** These stay outside the sandbox. A prefix is a URL without its scheme, as in .npmrc. */
  tokens: { prefix: string; authorization: string }[];
  /** Files with a token in them that may be in a toolchain's folder. */
  hidden: string[];
  ca: string[];
  /** What sets the tools inside to the same registries: the lines of ~/.npmrc, and variables. */
  npmrc: string[];
  variables: Record<string, string>;
  /** Pages of an index that say where its files are. */
  pointers: string[];
  /** The index that the owner has in place of Cargo's own, and the repository that Maven asks first. */
  cargoMirror?: string;
  maven?: string;
}

export const noRegistries = (): Registries => ({
  urls: [],
  tokens: [],
  hidden: [],
  ca: [],
  npmrc: [],
  variables: {},
  pointers: [],
});

export function tokenFor({ urls, tokens }: Registries, { origin, host, pathname }: URL): string | null {
  if (!urls.includes(origin)) return null;
  const matching = tokens.filter(({ prefix }) => `//${host}${pathname}`.startsWith(prefix));
  return matching.sort((one, other) => other.prefix.length - one.prefix.length)[0]?.authorization ?? null;
}

/** Adds a registry, and returns its URL without any password in it. */
function add(found: Registries, given: string): string | null {
  const url = URL.parse(given.trim());
  if (url === null || !/^https?:$/.test(url.protocol)) return null;
  const authorization = credentialsOf(url);
  if (authorization !== null) found.tokens.push({ prefix: `//${url.host}/`, authorization });
  found.urls.push(url.origin);
  return url.origin + url.pathname;
}

function settingsIn(text: string): [name: string, value: string][] {
  const lines = [...text.matchAll(/^\s*"?([^\s;#="]+)"?[ \t]*=[ \t]*["']?(.*?)["']?[ \t\r]*$/gm)];
  return lines.map(([, name = '', value = '']) => [name, value]);
}

/** npm will not print a token, so these come from the files themselves. */
function npmTokens(files: string[], env: Environment): Registries['tokens'] {
  const expand = (text: string): string => text.replace(/\$\{(\w+)[^}]*\}/g, (_, name: string) => env[name] ?? '');
  const settings = new Map(files.flatMap((text) => settingsIn(expand(text))));
  return [...settings].flatMap(([name, value]) => {
    const [, at, kind] = /^(\/\/.+):(_authToken|_auth|_password)$/.exec(name) ?? [];
    if (at === undefined || value === '') return [];
    const pair = (): string => `${settings.get(`${at}:username`)}:${Buffer.from(value, 'base64')}`;
    const basic = kind === '_password' ? Buffer.from(pair()).toString('base64') : value;
    return {
      prefix: at.replace(/\/?$/, '/'),
      authorization: kind === '_authToken' ? `Bearer ${value}` : `Basic ${basic}`,
    };
  });
}

interface Asking {
  found: Registries;
  env: Environment;
  /** The project's .npmrc. */
  npmrc: string;
  /** An empty project of the tool's kind can be made here. */
  cwd: string;
  /** All that a tool prints when it fails. */
  provoke(...argv: string[]): Promise<string>;
  /** What a tool prints, or '' if it is missing or fails. */
  ask(...argv: string[]): Promise<string>;
}

/** pnpm, Yarn 1 and Bun read npm's settings too. */
async function askNpm({ found, env, npmrc, ask }: Asking): Promise<void> {
  const settings = new Map(settingsIn(await ask('npm', 'config', 'list', '--long')));
  for (const [name, value] of settings) {
    const url = /^(@.+:)?registry$/.test(name) ? add(found, value) : null;
    if (url !== null) found.npmrc.push(`${name}=${url}`);
    if (url !== null && name === 'registry') found.variables.COREPACK_NPM_REGISTRY = url.replace(/\/$/, '');
    if (/^(nodedir|replace-registry-host|omit-lockfile-registry-resolved)$/.test(name) && value !== 'null') {
      found.npmrc.push(`${name}=${value}`);
    }
  }
  // A native addon is built against Node's headers, which node-gyp downloads.
  if (!settings.has('nodedir')) add(found, process.release.headersUrl ?? '');
  const fileOf = (name: string): string =>
    (settings.get(name)?.startsWith('/') && readText(settings.get(name) ?? '')) || '';
  found.tokens.push(...npmTokens([fileOf('globalconfig'), fileOf('userconfig'), npmrc], env));
  if (npmTokens([fileOf('globalconfig')], env).length > 0) found.hidden.push(settings.get('globalconfig') ?? '');
  found.ca.push(...[fileOf('cafile')].filter(Boolean));
  // pnpm and Yarn give up on an .npmrc that names a variable which is not set.
  for (const [, name = ''] of npmrc.matchAll(/:(?:_authToken|_auth|_password)\s*=\s*"?\$\{(\w+)/g)) {
    found.variables[name] = 'added-by-crewtab';
  }
}

async function askYarn({ found, ask }: Asking): Promise<void> {
  for (const name of ['registry', 'npmRegistryServer']) add(found, await ask('yarn', 'config', 'get', name));
}

async function askPip({ found, ask }: Asking): Promise<void> {
  const help = (await ask('python3', '-m', 'pip', 'install', '--help')).replace(/\s+/g, '');
  const index = add(found, /--index-url<url>.*?\(default:?(http.*?)\)/.exec(help)?.[1] ?? '');
  if (index === null) return;
  Object.assign(found.variables, { PIP_INDEX_URL: index, UV_DEFAULT_INDEX: index });
  found.pointers.push(index.replace(/\/?$/, '/pip/'));
}

/** Cargo names its index only when it cannot reach it, so it is given a proxy of a kind that does not exist. */
async function askCargo({ found, cwd, provoke }: Asking): Promise<void> {
  const manifest =
    '[package]\nname="a"\nversion="0.0.0"\n[lib]\npath="a.rs"\n[dependencies]\ncrewtab-none="1"\n[workspace]\n';
  writeFileSync(join(cwd, 'Cargo.toml'), manifest);
  const offline = ['http.proxy="none://127.0.0.1"', 'net.retry=0'].flatMap((setting) => ['--config', setting]);
  const said = await provoke('cargo', ...offline, 'generate-lockfile');
  const index = add(found, /`(https?:\S+\/)(?:config\.json|cr\/ew\/crewtab-none)`/.exec(said)?.[1] ?? '');
  if (index === null) return;
  found.pointers.push(`${index}config.json`);
  if (said.includes('replaced source')) found.cargoMirror = index;
}

/** Maven, offline, names the repository that it would have asked. */
async function askMaven({ found, cwd, provoke }: Asking): Promise<void> {
  const said = await provoke('mvn', '--offline', '--batch-mode', `-Dmaven.repo.local=${cwd}`, 'crewtab:none:1:none');
  found.maven = add(found, /Cannot access \S+ \((https?:\S+?)\) in offline/.exec(said)?.[1] ?? '') ?? undefined;
}

async function askGo({ found, ask }: Asking): Promise<void> {
  const [proxies = '', sums = ''] = (await ask('go', 'env', 'GOPROXY', 'GOSUMDB')).split('\n');
  if (proxies !== '') found.variables.GOPROXY = proxies.replace(/[^,|]+/g, (proxy) => add(found, proxy) ?? proxy);
  if (sums.includes('.')) add(found, `https://${sums.split(/[+ ]/)[0]}`);
}

const TOOLS: [signs: string[], ask: (asking: Asking) => Promise<void>][] = [
  [['package.json'], askNpm],
  [['yarn.lock'], askYarn],
  [['pyproject.toml', 'requirements.txt', 'setup.py'], askPip],
  [['go.mod'], askGo],
  [['Cargo.toml'], askCargo],
  [['pom.xml'], askMaven],
];

/** A lock file names where its packages come from, which is often not the registry's own host. */
const LOCK_FILES: string[] = [
  'package-lock.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'uv.lock',
  'poetry.lock',
  'Gemfile.lock',
];
const DOWNLOAD: string = '("resolved":|resolved|tarball:|url =|registry =|remote:) "?https?://[^/" ]+';

async function askTools({ git, subfolder, tip }: Repository, env: Environment): Promise<Registries> {
  const paths = (await entriesIn(git, tip)).map(pathOf);
  const names = new Set(paths.map((path) => basename(path)));
  const found = noRegistries();
  const tools = TOOLS.filter(([signs]) => signs.some((name) => names.has(name)));
  const locks = paths.filter((path) => LOCK_FILES.includes(basename(path))).slice(0, 200);
  if (locks.length > 0) {
    const { stdout } = await git.attempt([
      'grep',
      '--no-line-number',
      '--no-column',
      '-ohE',
      DOWNLOAD,
      tip,
      '--',
      ...locks,
    ]);
    for (const url of new Set(stdout.match(/https?:\/\/\S+/g))) add(found, url);
  }
  if (tools.length === 0) return found;

  const shown = ['', subfolder].map((folder) => git.attempt(['cat-file', 'blob', `${tip}:${folder}.npmrc`]));
  const npmrc = (await Promise.all(shown)).map(({ stdout }) => stdout).join('\n');
  const cwd = mkdtempSync(join(tmpdir(), 'crewtab-'));
  const options = {
    cwd,
    env: {
      ...env,
      ...{ no_proxy: '', NO_PROXY: '', RUSTUP_AUTO_INSTALL: '0' },
      COREPACK_ENABLE_NETWORK: '0',
      npm_config_update_notifier: 'false',
      npm_config_logs_max: '0',
    },
    timeout: 30_000,
  };
  const ask = async (...[program = '', ...args]: string[]): Promise<string> =>
    (await promisify(execFile)(program, args, options).catch(() => ({ stdout: '' }))).stdout;
  const provoke = (...[program = '', ...args]: string[]): Promise<string> =>
    new Promise((resolve) => execFile(program, args, options, (_, stdout, stderr) => resolve(stdout + stderr)));
  try {
    writeFileSync(join(cwd, 'package.json'), '{}');
    writeFileSync(join(cwd, '.npmrc'), npmrc);
    await Promise.all(tools.map(([, askTool]) => askTool({ found, env, npmrc, cwd, ask, provoke })));
  } finally {
    await removeFolder(cwd);
  }
  return { ...found, urls: [...new Set(found.urls)] };
}

const recall = shortMemory<Promise<Registries>>();

export function findRegistries(repository: Repository, env: Environment): Promise<Registries> {
  const { top, subfolder, tip } = repository;
  // crewtab's own variables differ from one session to the next.
  const owners = Object.entries(env).filter(([name]) => !name.startsWith('CREWTAB_'));
  return recall([top, subfolder, tip, owners], () => askTools(repository, env));
}
