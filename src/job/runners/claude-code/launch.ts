import { shellWord } from '../../../os/shell-word.ts';
import { tempIn } from '../../sandbox/folders.ts';
import { makeGuard } from '../guard.ts';
import { serveHook } from '../hook.ts';
import { withLimits } from '../limits.ts';
import { roleServers, serverGrants, toolHosts } from '../mcp-servers.ts';
import { openModelAccess } from '../model-access.ts';
import type { Launch, Run } from '../run.ts';
import { shimOf, writeGiven } from '../scripts.ts';
import { EDIT_TOOLS, grantedTools } from '../tools.ts';
import { CLAUDE_CODE } from './cli.ts';
import { readClaudeCode } from './output.ts';
import { permits } from './permit.ts';
import { claudeCodeSettings } from './settings.ts';
import { shellVariables } from './shell.ts';

// It loads nothing of the user's or the checkout's: a session has what its role and job/guide/ give it, and no more.
const FLAGS = [
  ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages', '--no-session-persistence'],
  ...['--strict-mcp-config', '--setting-sources', '', '--disable-slash-commands'],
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
    ...['--permission-mode', 'dontAsk', '--tools', '', '--max-turns', '3', '--json-schema', JSON.stringify(schema)],
    ...['--system-prompt-file', writeGiven(call, 'system.md', call.system)],
  ];
}

/** Claude Code runs this before each shell command, after the user's shell profile has had its say. */
function shellPreamble({ call, env, sandbox }: Run): string {
  const secrets = CLAUDE_CODE.service(env, '/').secrets.filter((name) => !call.passEnv.includes(name));
  const exported = { PATH: env.PATH ?? '', ...(sandbox && { HOME: sandbox.home }) };
  return [
    `unset ${[...CLAUDE_CODE.keys, ...CLAUDE_CODE.tokens, ...secrets].join(' ')}`,
    ...Object.entries(exported).map(([name, value]) => `export ${name}=${shellWord(value)}`),
  ].join('\n');
}

const SHELL_ADVICE: string = 'A server that you start with nohup … & lives until the session ends.';

export async function launchClaudeCode(run: Run): Promise<Launch> {
  const { call, sandbox } = run;
  const granted = grantedTools(call.role, call.mode);
  const servers = roleServers(run);
  const access = sandbox?.nests ? await openModelAccess(run, sandbox, CLAUDE_CODE, toolHosts(run, servers)) : null;
  const isOutside = sandbox !== null && access === null;
  const argv = ['claude', ...FLAGS, `--model=${call.model}`, '--max-budget-usd', String(call.budgetUsd)];
  const env = {
    CLAUDE_CODE_MAX_RETRIES: RETRIES,
    ...(access ? { ...access.env, ...shellVariables(run, access) } : run.env),
    ...{ ...SWITCHES, CLAUDE_CODE_TMPDIR: tempIn(run.temp) },
  };
  const launch = { env, input: asData(call.prompt), isOutside };
  if (call.reports === null) return { ...launch, argv: [...argv, ...triageFlags(run)], ...readClaudeCode(run, null) };

  const guard = makeGuard(run);
  const hook = await serveHook(run, {
    after: ['PostToolUse', 'PostToolUseFailure'],
    decide: ({ tool_name: tool, tool_input: input }) =>
      guard(tool, EDIT_TOOLS.includes(tool) ? [String(input.file_path ?? input.notebook_path)] : []),
    permits: (input) => permits(run, input),
  });
  const tools = [...new Set(granted.map((tool) => tool.name))];
  const foreign = tools.filter((name) => name.startsWith('mcp__'));
  const grants = serverGrants(run, servers);
  const lacking = foreign.filter((name) => !grants.includes(name));
  if (lacking.length > 0) {
    run.report({ type: 'warning', text: `The role's mcpServers has no server for ${lacking.join(', ')}.` });
  }
  const mcpServers = Object.fromEntries(
    [...servers, { name: 'crewtab', command: shimOf(call), args: ['mcp'] }].map(({ name, ...server }) => [
      name,
      { ...server, alwaysLoad: true },
    ]),
  );
  const settings = { ...claudeCodeSettings(run, access?.signIns ?? [], grants), hooks: hook.settings };
  return {
    ...launch,
    argv: [
      ...argv,
      // It asks the hook about whatever no rule allows. Under dontAsk it would refuse .npmrc and its like unasked.
      ...['--permission-mode', 'manual'],
      ...['--tools', tools.filter((name) => !foreign.includes(name)).join(',')],
      ...['--append-system-prompt-file', writeGiven(call, 'system.md', withLimits(run, SHELL_ADVICE))],
      // Otherwise the working folder is named ahead of that file, and no two tasks share a cached prompt.
      '--exclude-dynamic-system-prompt-sections',
      ...['--settings', writeGiven(call, 'settings.json', JSON.stringify(settings))],
      ...['--mcp-config', writeGiven(call, 'mcp.json', JSON.stringify({ mcpServers }))],
      ...(call.role.maxTurns === undefined ? [] : ['--max-turns', String(call.role.maxTurns)]),
    ],
    env: {
      ...env,
      CLAUDE_ENV_FILE: writeGiven(call, 'shell.sh', shellPreamble(run)),
      CLAUDE_CODE_SUBAGENT_MODEL: call.model,
      CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1',
    },
    ...readClaudeCode(run, { hook, isSandboxed: isOutside }),
  };
}
