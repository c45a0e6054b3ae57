import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { findProgram } from '../../../os/find-program.ts';
import { Refusal } from '../../../task/problem.ts';
import { DEFAULT_MODEL } from '../../../team/values.ts';
import { offeredTools } from '../acp/calls.ts';
import { openOwnHome } from '../acp/own-home.ts';
import type { OpenProfile, ToolCall } from '../acp/profile.ts';
import { hideFiles } from '../hide-denied.ts';
import { toolHosts } from '../mcp-servers.ts';
import { PLUGIN, readPlugin } from './plugin.ts';
import { OPENCODE, providersOf, readOwnSettings, signInFile } from './providers.ts';

/** opencode's tools, as a role names them. It is offered no other, whatever a version adds. */
const TOOLS: Record<string, string> = {
  ...{ bash: 'Bash', edit: 'Edit', write: 'Edit', apply_patch: 'Edit', read: 'Read' },
  ...{ glob: 'Glob', grep: 'Grep', webfetch: 'WebFetch' },
};

const SWITCHES: Record<string, string> = Object.fromEntries(
  ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'MODELS_FETCH', 'AUTOUPDATE', 'LSP_DOWNLOAD'].map((name) => [
    `OPENCODE_DISABLE_${name}`,
    '1',
  ]),
);

const ADVICE: string = 'When one of several calls is refused, others may be rejected with it. Make those again.';

/** It would download its library for plugins at each start, unless a lock file says that it is there. */
const INSTALLED: string = JSON.stringify({ packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } });

/** It names a server's tools `docs_search`. */
const prefixOf = (server: string): string => `${server.replace(/[^\w-]/g, '_')}_`;

export const openOpencode: OpenProfile = async (run, { system, servers }) => {
  const { call } = run;
  const own = readOwnSettings(run.env);
  const providers = providersOf(run.env);
  const model = call.model === DEFAULT_MODEL ? (own.model ?? null) : call.model;
  // It would send the work to a free service of its own.
  if (providers.length === 0) throw new Refusal('opencode has no provider of models.', [OPENCODE.signIn]);
  // It loads these with any file near them, so an author could instruct its reviewer.
  await hideFiles(run, call.mode === 'review' ? ['*/**/AGENTS.md', '*/**/CONTEXT.md'] : []);
  const home = await openOwnHome(run, OPENCODE, toolHosts(run, servers));
  const link = home.link('.local/share/opencode/auth.json', signInFile(run.env));
  home.write('.config/opencode/package-lock.json', INSTALLED);
  home.write('.config/opencode/node_modules/.keep', '');
  home.write('.config/opencode/plugin/crewtab.js', PLUGIN);

  const names = [...(call.reports ? ['crewtab'] : []), ...servers.map(({ name }) => name)];
  // It would download ripgrep for these.
  const lacking = findProgram('rg', run.env) ? [] : ['glob', 'grep'];
  const asked = [
    ...offeredTools(run, TOOLS).filter((name) => !lacking.includes(name)),
    ...names.map((name) => `${prefixOf(name)}*`),
  ];
  const config = {
    provider: own.provider,
    enabled_providers: providers,
    permission: {
      '*': 'deny',
      ...Object.fromEntries(asked.map((name) => [name, 'ask'])),
      // These are second questions about a call, which has been weighed.
      ...{ external_directory: 'allow', doom_loop: 'allow' },
    },
    shell: home.shell,
    agent: {
      title: { disable: true },
      ...(call.mode === 'triage' && { build: { prompt: 'Follow your instructions.' } }),
    },
    instructions: [home.write('system.md', call.mode === 'triage' ? system : `${system}\n\n${ADVICE}`)],
    ...{ snapshot: false, share: 'disabled', formatter: false, lsp: false },
    experimental: { continue_loop_on_deny: true },
  };

  /** A call is announced by its tool's name, but for a shell's. */
  function toolOf({ kind, firstTitle: name }: ToolCall): string {
    if (kind === 'execute' || kind === 'edit') return kind === 'edit' ? 'Edit' : 'Bash';
    const server = kind === 'other' ? names.findLast((each) => name.startsWith(prefixOf(each))) : undefined;
    if (server !== undefined) return `mcp__${server}__${name.slice(prefixOf(server).length)}`;
    // `invalid` is its own answer to a call that it cannot make.
    return name === 'invalid' ? 'Think' : (TOOLS[name] ?? name);
  }

  const outside = Object.entries(home.env).filter(([name]) => !name.startsWith('XDG_'));
  return {
    argv: ['opencode', 'acp'],
    env: {
      ...{ ...Object.fromEntries(outside), ...SWITCHES, HOME: home.folder },
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      // It serves itself on a port, which the shell can reach.
      OPENCODE_SERVER_PASSWORD: randomBytes(16).toString('hex'),
    },
    untold: { system: '', model },
    asShell: home.asShell,
    secrets: [...home.signIns, link, join(home.folder, '.local/share/opencode/log')],
    toolOf,
    awaitsServers: true,
    meter: { catchUp: () => {} },
    ...readPlugin(run),
  };
};
