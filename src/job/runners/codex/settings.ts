// A role as Codex's flags and settings. The user's own config.toml and rules are left out.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../../task/problem.ts';
import { MAC_WRITABLE } from '../../sandbox/seatbelt.ts';
import type { Hook } from '../hook.ts';
import type { ModelAccess } from '../model-access.ts';
import type { Run } from '../run.ts';
import { shimOf, writeGiven } from '../scripts.ts';
import { grantedTools, grants } from '../tools.ts';
import { CODEX } from './cli.ts';

const FLAGS = [
  ...['--json', '--skip-git-repo-check', '--ignore-user-config', '--ignore-rules'],
  // Codex asks a person to review each new hook. Ours is new in every session, and an untrusted project's do not load.
  '--dangerously-bypass-hook-trust',
];

/** Each would give a session tools, files or helpers that no role names, or keep it waiting. */
const FEATURES_OFF = [
  ...['apps', 'plugins', 'tool_suggest', 'multi_agent', 'goals', 'memories', 'image_generation', 'browser_use'],
  ...[
    'computer_use',
    'sleep_tool',
    'shell_snapshot',
    'daemon_auto_start',
    'unbounded_connection_retries',
    'api_key_model_discovery',
  ],
];

type Table = Record<string, unknown>;

/** JSON's strings, numbers and booleans are also TOML's, but for the DEL character. */
function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const entries = Object.entries(value).map(([key, item]) => `${toToml(key)}=${toToml(item)}`);
  return `{${entries.join(',')}}`;
}

function provider({ call, env }: Run): Table {
  const url = env.OPENAI_BASE_URL;
  if (call.auth === 'login') return url ? { openai_base_url: url } : {};
  const crewtab = {
    name: 'OpenAI API',
    base_url: url || 'https://api.openai.com/v1',
    env_key: CODEX.keys.find((name) => env[name]),
    wire_api: 'responses',
    request_max_retries: 1,
    stream_max_retries: 2,
  };
  return { model_provider: 'crewtab', model_providers: { crewtab } };
}

/** Inside crewtab's sandbox, Codex's own only hides its sign-in from its shell. On macOS it stands in for crewtab's. */
function permissions({ call, sandbox, env }: Run): Table {
  if (call.mode === 'triage') return { default_permissions: ':read-only' };
  if (sandbox === null) return { default_permissions: ':danger-full-access' };
  const { bounds, nests, ownerHome } = sandbox;
  const rules = sandbox.rules().filter(([access]) => !nests || access === 'write');
  const git = join(call.checkout ?? call.cwd, '.git');
  const filesystem = Object.fromEntries([
    [':root', 'read'],
    ...(nests ? ['/tmp', '/var/tmp'] : MAC_WRITABLE).map((path) => [path, 'write']),
    ...rules.map(([access, path]) => [path, access === 'none' ? 'deny' : access]),
    ...(existsSync(git) ? [[git, 'write']] : []),
    [env.CODEX_HOME ?? join(ownerHome, '.codex'), 'deny'],
  ]);
  const odd = Object.keys(filesystem).find((path) => /[*?[\]]/.test(path));
  if (odd) throw new Refusal(`Codex's sandbox would take ${odd} for a pattern.`, ['Rename it without * ? [ or ].']);
  const hosts = [...bounds.hosts, ...bounds.registries.urls.map((url) => new URL(url).hostname)];
  const domains = Object.fromEntries(hosts.map((host) => [host, 'allow']));
  const network = { enabled: true, ...(!nests && { allow_local_binding: true, domains }) };
  return { default_permissions: 'crewtab', permissions: { crewtab: { filesystem, network } } };
}

/** `$name` in a task's text would pull in the skill of that name, and Codex has no switch for all of them. */
function disabledSkills({ call, env }: Run): Table[] {
  const { HOME = '/', CODEX_HOME = join(HOME, '.codex') } = env;
  const homes = [join(call.cwd, '.agents'), join(call.cwd, '.codex'), join(HOME, '.agents'), CODEX_HOME, '/etc/codex'];
  return homes
    .map((home) => join(home, 'skills'))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('/SKILL.md'))
    .map((path) => ({ path, enabled: false }));
}

function instructions({ call, env }: Run, system: string, servers: Table, access: ModelAccess | null): Table {
  if (call.reports === null) {
    // Not --output-schema: the API takes only schemas in which every field is required.
    const form = `Answer with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(call.answerSchema)}`;
    return { model_instructions_file: writeGiven(call, 'system.md', `${system}\n\n${form}`) };
  }
  const crewtab = {
    // Codex starts it outside its own sandbox, and it reads the files that an agent attaches.
    command: access ? writeGiven(call, 'cli-bin/crewtab-mcp', access.masked(shimOf(call))) : shimOf(call),
    args: ['mcp'],
    env_vars: Object.keys(env).filter((name) => !CODEX.keys.includes(name)),
    required: true,
    startup_timeout_sec: 60,
    default_tools_approval_mode: 'approve',
  };
  return { developer_instructions: system, mcp_servers: { ...servers, crewtab } };
}

export function codexFlags(
  run: Run,
  session: { hook: Hook; access: ModelAccess | null; system: string; servers: Table },
): string[] {
  const { call, sandbox } = run;
  const { hook, access, system, servers } = session;
  const tools = grantedTools(call.role, call.mode);
  const settings = {
    approval_policy: 'never',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    projects: { [call.cwd]: { trust_level: 'untrusted' } },
    project_doc_max_bytes: 0,
    project_root_markers: [],
    skills: { include_instructions: false, bundled: { enabled: false }, config: disabledSkills(run) },
    agents: { enabled: false },
    web_search: grants(tools, 'WebSearch') ? 'live' : 'disabled',
    features: {
      ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
      shell_tool: grants(tools, 'Bash'),
      view_image: grants(tools, 'Read'),
      network_proxy: sandbox?.nests === false,
    },
    // A login shell would read the user's profile, with whatever secrets that exports.
    allow_login_shell: false,
    shell_environment_policy: {
      inherit: 'all',
      ignore_default_excludes: true,
      exclude: [...(access?.shell.unset ?? CODEX.keys), 'CREWTAB_MCP_*'],
      set: access?.shell.set ?? (sandbox ? { HOME: sandbox.home } : {}),
    },
    hooks: hook.settings,
    ...provider(run),
    ...permissions(run),
    ...instructions(run, system, servers, access),
  };
  const overrides = Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${toToml(value)}`]);
  return [...FLAGS, `--model=${call.model}`, ...overrides];
}
