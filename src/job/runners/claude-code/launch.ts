import { shellWord } from '../../../os/shell-word.ts';
import { makeGuard } from '../guard.ts';
import { serveHook } from '../hook.ts';
import { removePlaceholders } from '../placeholders.ts';
import type { Launch, Run } from '../run.ts';
import { cacheEnvironment, chooseSandbox, withLimits } from '../sandbox.ts';
import { writePrivate } from '../scripts.ts';
import { EDIT_TOOLS, grantedTools } from '../tools.ts';
import { CLAUDE_CODE } from './cli.ts';
import { readClaudeCode } from './output.ts';
import { claudeCodeSettings } from './settings.ts';

// No settings, MCP servers or commands of the user's or the project's: a session has what its role says, and no more.
const FLAGS = [
  ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages', '--no-session-persistence'],
  ...['--permission-mode', 'dontAsk', '--strict-mcp-config', '--setting-sources', '', '--disable-slash-commands'],
];

const SWITCHES = {
  // Otherwise `@path` in a task's text inlines that file.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  DISABLE_AUTOUPDATER: '1',
};

/** Enough for a blip. Anything longer is for crewtab to wait out, with no session open. */
const RETRIES = '3';

/** Claude Code takes a prompt that starts with a slash for a command. */
function asData(prompt: string): string {
  return /^\s*([/!]|$)/.test(prompt) ? `Your input:\n\n${prompt}` : prompt;
}

function triageFlags({ call }: Run): string[] {
  // Claude Code rejects the draft that zod names.
  const { $schema: _, ...schema } = call.answerSchema ?? { type: 'object' };
  return [
    ...['--tools', '', '--max-turns', '3', '--json-schema', JSON.stringify(schema)],
    ...['--system-prompt-file', writePrivate(call, 'system.md', call.system)],
  ];
}

/** Claude Code runs this before each shell command, after the user's shell profile has had its say. */
function shellPreamble(run: Run, isSandboxed: boolean): string {
  const exported = { PATH: run.env.PATH ?? '', ...(isSandboxed ? cacheEnvironment(run) : {}) };
  return [
    `unset ${[...CLAUDE_CODE.keys, ...CLAUDE_CODE.tokens].join(' ')}`,
    ...Object.entries(exported).map(([name, value]) => `export ${name}=${shellWord(value)}`),
  ].join('\n');
}

export async function launchClaudeCode(run: Run): Promise<Launch> {
  const { call } = run;
  const argv = ['claude', ...FLAGS, `--model=${call.model}`, '--max-budget-usd', String(call.budgetUsd)];
  const env = { CLAUDE_CODE_MAX_RETRIES: RETRIES, ...run.env, ...SWITCHES, CLAUDE_CODE_TMPDIR: run.temp };
  const input = asData(call.prompt);
  if (call.crewtab === null) return { argv: [...argv, ...triageFlags(run)], env, input, ...readClaudeCode(run, null) };

  const isSandboxed = chooseSandbox(CLAUDE_CODE.sandbox, run);
  if (isSandboxed) run.defer(() => removePlaceholders(call.cwd));
  const guard = makeGuard(run);
  const hook = await serveHook(run, ({ tool_name: tool, tool_input: { file_path, notebook_path } }) =>
    guard(tool, EDIT_TOOLS.includes(tool) ? [String(file_path ?? notebook_path)] : []),
  );
  const tools = [...new Set(grantedTools(call.role, call.mode).map((tool) => tool.name))];
  const foreign = tools.filter((name) => name.startsWith('mcp__'));
  if (foreign.length > 0) {
    run.report({ type: 'warning', text: `Sessions have no MCP server but crewtab's, so no ${foreign.join(', ')}.` });
  }
  const [command, ...args] = [...call.crewtab.argv, 'mcp'];
  const mcpServers = { crewtab: { command, args, env: { CREWTAB_TOKEN: call.crewtab.token }, alwaysLoad: true } };
  const settings = { ...claudeCodeSettings(run, isSandboxed), hooks: hook.settings };
  return {
    argv: [
      ...argv,
      ...['--tools', tools.filter((name) => !foreign.includes(name)).join(',')],
      ...['--append-system-prompt-file', writePrivate(call, 'system.md', withLimits(run, isSandboxed))],
      ...['--settings', writePrivate(call, 'settings.json', JSON.stringify(settings))],
      ...['--mcp-config', writePrivate(call, 'mcp.json', JSON.stringify({ mcpServers }))],
      ...(call.role.maxTurns === undefined ? [] : ['--max-turns', String(call.role.maxTurns)]),
    ],
    env: {
      ...env,
      CLAUDE_ENV_FILE: writePrivate(call, 'shell.sh', shellPreamble(run, isSandboxed)),
      CLAUDE_CODE_SUBAGENT_MODEL: call.model,
      CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1',
    },
    input,
    ...readClaudeCode(run, { hook, isSandboxed }),
  };
}
