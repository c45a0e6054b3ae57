import { join } from 'node:path';
import { makeGuard, type Verdict } from '../guard.ts';
import { type HookInput, serveHook } from '../hook.ts';
import { withLimits } from '../limits.ts';
import { roleServers, serverUrls } from '../mcp-servers.ts';
import { openModelAccess } from '../model-access.ts';
import { refusalOf } from '../permits.ts';
import type { Launch, Run } from '../run.ts';
import { EDIT_TOOLS, READ_TOOLS } from '../tools.ts';
import { CODEX } from './cli.ts';
import { readCodex } from './output.ts';
import { codexServers } from './servers.ts';
import { codexFlags } from './settings.ts';

/** Codex's tools, and which of a role's tools grant each. Any other is refused, whatever a model or version adds. */
const GRANTED_BY: Record<string, string[]> = {
  Bash: ['Bash'],
  write_stdin: ['Bash'],
  apply_patch: EDIT_TOOLS,
  view_image: READ_TOOLS,
  update_plan: ['Bash', ...EDIT_TOOLS],
};

/** Codex loads these from the folder of its sign-in, whatever its flags say. */
const PERSONAL: string[] = ['hooks.json', 'AGENTS.md', 'AGENTS.override.md'];

const PATCHED_FILE = /^\s*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;
/** Codex takes its instructions as one argument, and Linux allows an argument 128 KB. */
const ARGUMENT_BYTES = 100_000;
const SHELL_ADVICE: string =
  'Leave a server running as a command of its own: one started with & ends with its command.';

export async function launchCodex(run: Run): Promise<Launch> {
  const { call, sandbox } = run;
  const servers = roleServers(run);
  const access = sandbox?.nests ? await openModelAccess(run, sandbox, CODEX, serverUrls(servers)) : null;
  if (access) sandbox?.show('none', ...PERSONAL.map((name) => join(access.signInFolder, name)));
  const mcp = codexServers(run, servers, access);
  const env = { ...(access ? { ...access.env, CODEX_HOME: access.signInFolder } : run.env), ...mcp.env };
  const guard = makeGuard(run);

  function verdictOn(tool: string, command: string): Verdict {
    const refusal = refusalOf(run, servers, { tool, grantedBy: GRANTED_BY[tool] ?? [], command });
    if (refusal !== null) return { refusal };
    const files = tool === 'apply_patch' ? [...command.matchAll(PATCHED_FILE)] : [];
    return guard(
      tool,
      files.map(([, path = '']) => path.trim()),
    );
  }

  // Calls are reported from here, as Codex's output leaves out each command that the sandbox hindered.
  function decide({ tool_name: name, tool_input: input }: HookInput): Verdict {
    reader.catchUp();
    const detail = typeof input.command === 'string' ? input.command : JSON.stringify(input);
    const verdict = verdictOn(name, detail);
    if ('refusal' in verdict) run.report({ type: 'denied', name, detail });
    else if (name === 'Bash') run.report({ type: 'command', command: detail });
    else if (name !== 'apply_patch') run.report({ type: 'tool', name, detail });
    return verdict;
  }

  const hook = await serveHook(run, { after: ['PostToolUse'], decide });
  const reader = readCodex(run, hook);
  if (call.price === null && call.mode !== 'triage') {
    const text = `Codex reports no dollars, so this session's cost is unknown and uncapped. Add ${call.model} to prices in crewtab.yaml.`;
    run.report({ type: 'warning', text });
  }
  const system = call.mode === 'triage' ? call.system : withLimits(run, SHELL_ADVICE);
  const fits = call.mode === 'triage' || Buffer.byteLength(JSON.stringify(system)) < ARGUMENT_BYTES;
  return {
    argv: [
      'codex',
      'exec',
      ...codexFlags({ ...run, env }, { hook, access, system: fits ? system : '', servers: mcp.settings }),
      '-',
    ],
    env,
    isOutside: sandbox !== null && access === null,
    input: fits ? call.prompt : `${system}\n\n${call.prompt}`,
    ...reader,
  };
}
