import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { Refusal } from '../../../task/problem.ts';
import { DEFAULT_MODEL } from '../../../team/values.ts';
import { guideIn, tempIn } from '../../sandbox/folders.ts';
import { offeredTools } from '../acp/calls.ts';
import { openOwnHome } from '../acp/own-home.ts';
import type { OpenProfile, ToolCall } from '../acp/profile.ts';
import { hideFiles } from '../hide-denied.ts';
import { toolHosts } from '../mcp-servers.ts';
import type { Run } from '../run.ts';
import { writeGiven } from '../scripts.ts';
import { GEMINI, signInFile } from './cli.ts';
import { meterGemini } from './meter.ts';

/** Gemini's tools, as a role names them. It is offered no other, whatever a version adds. */
const TOOLS: Record<string, string> = {
  ...{ run_shell_command: 'Bash', write_file: 'Edit', replace: 'Edit', read_file: 'Read', list_directory: 'LS' },
  ...{ glob: 'Glob', grep_search: 'Grep', web_fetch: 'WebFetch', google_web_search: 'WebSearch' },
};

const mcpCall = z.object({
  'gemini-cli': z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

/** A call's ID begins with its tool. */
function toolOf({ toolCallId, _meta }: ToolCall): string {
  const mcp = mcpCall.safeParse(_meta).data?.['gemini-cli'].mcp;
  const [name = ''] = toolCallId.split('__');
  return mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : (TOOLS[name] ?? name);
}

/**
 * It must ask before every call: stopped at any other moment, it forgets the whole turn, and the task with it.
 * Under a rule with no pattern, it would run a command such as `ls` unasked.
 */
function policy(run: Run): string {
  const rule = (match: string, decision: string, priority: number): string =>
    `[[rule]]\n${match}\ndecision = "${decision}"\npriority = ${priority}\n`;
  return [
    rule('toolName = "*"', 'deny', 900),
    rule('toolName = "*"\nmcpName = "*"', 'ask_user', 999),
    ...offeredTools(run, TOOLS).map((name) => rule(`toolName = "${name}"\nargsPattern = "."`, 'ask_user', 999)),
  ].join('\n');
}

function settings({ call, env, temp, sandbox }: Run): object {
  const readable = [tempIn(temp), guideIn(call.dir), ...(sandbox ? [...call.bounds.read, ...call.bounds.write] : [])];
  return {
    general: {
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
      maxAttempts: 2,
      plan: { enabled: false },
      topicUpdateNarration: false,
    },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: env.GEMINI_API_KEY ? 'gemini-api-key' : 'oauth-personal' } },
    context: {
      // Otherwise it puts an error in the place of each word, such as @types/node, that is no file to import.
      importFormat: 'flat',
      includeDirectoryTree: false,
      includeDirectories: readable.filter((path) => existsSync(join(path, '/'))),
    },
    advanced: { ignoreLocalEnv: true, autoConfigureMemory: false },
    tools: { shell: { enableInteractiveShell: false, inactivityTimeout: Math.ceil(call.deadlineMs / 1000) } },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    experimental: { enableAgents: false },
  };
}

export const openGemini: OpenProfile = async (run, { system, servers }) => {
  const { call } = run;
  const signIn = signInFile(run.env);
  // It would wait for a person with a browser.
  if (!run.env.GEMINI_API_KEY && !existsSync(signIn)) {
    throw new Refusal('gemini is not signed in.', [`${GEMINI.signIn} Or set auth: api-key.`]);
  }
  // It takes MCP servers only in a folder that it trusts, and then runs what that folder's settings name.
  // Nothing turns GEMINI.md off either, with which an author could instruct its reviewer.
  await hideFiles(run, ['./.gemini', ...(call.mode === 'review' ? ['GEMINI.md'] : [])]);
  const home = await openOwnHome(run, GEMINI, toolHosts(run, servers));
  home.write('.gemini/settings.json', JSON.stringify(settings(run)));
  const instructions = home.write(call.mode === 'triage' ? 'system.md' : '.gemini/GEMINI.md', system);
  const link = run.env.GEMINI_API_KEY ? [] : [home.link('.gemini/oauth_creds.json', signIn)];
  const meter = meterGemini(run, home.folder);
  return {
    argv: [
      ...['gemini', '--acp', '--skip-trust', '--policy', writeGiven(call, 'policy.toml', policy(run))],
      ...['crewtab', ...servers.map(({ name }) => name)].map((name) => `--allowed-mcp-server-names=${name}`),
      ...(call.model === DEFAULT_MODEL ? [] : [`--model=${call.model}`]),
    ],
    env: {
      ...home.env,
      ...{ GEMINI_CLI_HOME: home.folder, GEMINI_CLI_NO_RELAUNCH: 'true', NO_BROWSER: 'true' },
      ...(call.mode === 'triage' && { GEMINI_SYSTEM_MD: instructions }),
      PATH: `${dirname(home.shell)}:${home.env.PATH}`,
    },
    untold: { system: '', model: null },
    asShell: home.asShell,
    secrets: [...home.signIns, ...link],
    ...{ toolOf, meter, forgetsResults: true, awaitsServers: true },
    readLog(line): void {
      const reason = `gemini's sign-in was refused, or Google was not reached. ${GEMINI.signIn}`;
      if (line.includes('Please visit the following URL to authorize')) run.end({ kind: 'unavailable', reason });
    },
    // It tells of a retry as a thought, and would sleep for minutes.
    hear(update): void {
      if (update.sessionUpdate !== 'agent_thought_chunk' || update.content.type !== 'text') return;
      const [, reason = '', seconds] = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s/s.exec(update.content.text) ?? [];
      if (Number(seconds) > 10) run.end({ kind: 'limited', reason, resetsAt: Date.now() + Number(seconds) * 1000 });
    },
  };
};
