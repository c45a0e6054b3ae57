// Whether the OS sandbox works on this machine, and what it keeps from a session's shell.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../task/problem.ts';
import { findProgram } from './find-program.ts';
import type { Run } from './run.ts';
import type { OwnSandbox } from './runner.ts';
import { grantedTools, grants } from './tools.ts';

const SEATBELT_TRIAL: string[] = ['/usr/bin/sandbox-exec', '-p', '(version 1)(allow default)', '/usr/bin/true'];

export const SANDBOX_MEND = 'On Linux, install bubblewrap and socat, and allow user namespaces.';

/** Why the sandbox does not work here, or null if it does. */
export function sandboxFault(sandbox: OwnSandbox, env: Record<string, string>): string | null {
  const byPlatform: Partial<Record<NodeJS.Platform, string[][]>> = {
    darwin: [SEATBELT_TRIAL],
    linux: sandbox.linuxTrials,
  };
  const trials = byPlatform[process.platform];
  if (trials === undefined) return `there is none for ${process.platform}`;
  for (const [name = '', ...args] of trials) {
    const program = findProgram(name, env);
    if (program === null) return `${name} is not on PATH`;
    const { status, stderr } = spawnSync(program, args, { env, encoding: 'utf8', timeout: 20_000 });
    if (status !== 0) return `${name} fails: ${stderr?.trim()}`;
  }
  return null;
}

/** Whether this call is sandboxed. A role with none of those tools has nothing to put in one. */
export function chooseSandbox(sandbox: OwnSandbox, { call, env, report }: Run): boolean {
  if (call.sandbox === 'off' || !grants(grantedTools(call.role, call.mode), ...sandbox.confines)) return false;
  const fault = sandboxFault(sandbox, env);
  if (fault === null) return true;
  if (call.sandbox === 'required') throw new Refusal(`The sandbox is required, but ${fault}.`, [SANDBOX_MEND]);
  report({ type: 'warning', text: `This session's shell has no sandbox: ${fault}. ${SANDBOX_MEND}` });
  return false;
}

const CREDENTIALS = ['.ssh', '.aws', '.gnupg', '.netrc', '.git-credentials', '.config/gh'];

/** Where the user's sign-ins are kept, the runners' own among them. */
export function signIns(ownerEnv: Record<string, string | undefined>): string[] {
  const { HOME = '/', CLAUDE_CONFIG_DIR = join(HOME, '.claude'), CODEX_HOME = join(HOME, '.codex') } = ownerEnv;
  const runners = [join(CLAUDE_CONFIG_DIR, '.credentials.json'), join(CODEX_HOME, 'auth.json')];
  return [...runners, ...CREDENTIALS.map((path) => join(HOME, path))];
}

/** Besides what the call protects: other sessions' tokens and transcripts, and the user's sign-ins. */
export function unreadable({ call }: Run): string[] {
  const own = [join(call.root, '.crewtab/run'), ...signIns(call.ownerEnv)];
  return [...new Set([...call.protect.read, ...own.filter((path) => existsSync(path))])];
}

/** A worktree shares its repository's refs and hooks. Whoever can write them can move main without a review. */
export function unwritable({ call, env }: Run): string[] {
  const link = join(call.checkout ?? call.cwd, '.git');
  if (!existsSync(link)) return call.protect.write;
  const args = ['rev-parse', '--path-format=absolute', '--git-common-dir'];
  const { status, stdout, stderr } = spawnSync('git', args, { cwd: call.cwd, env, encoding: 'utf8' });
  if (status !== 0) throw new Refusal(`git cannot read ${call.cwd}: ${stderr?.trim() ?? 'it is not on PATH'}`);
  return [...new Set([...call.protect.write, link, stdout.trimEnd()])];
}

/** Where a sandboxed shell may write besides its working folder. The CLI's own temporary files are beside it. */
export function scratchFolder({ temp }: Run): string {
  const folder = join(temp, 'scratch');
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** The home folder is read-only in the sandbox, and these tools fail without a cache that they can write. */
export function cacheEnvironment(run: Run): Record<string, string> {
  const names = ['npm_config_cache', 'GOCACHE', 'PIP_CACHE_DIR', 'UV_CACHE_DIR'];
  return Object.fromEntries(names.map((name) => [name, join(scratchFolder(run), name.toLowerCase())]));
}

/** What the agent would otherwise spend turns finding out. */
export function withLimits({ call }: Run, isSandboxed: boolean): string {
  const { paths, tool_budget: budget } = call.role;
  const writable = call.mode === 'work' ? 'the working folder and $TMPDIR' : '$TMPDIR';
  const notes = [
    isSandboxed &&
      `Your shell is sandboxed. It writes only in ${writable}, and has no network beyond the hosts that your role names. git can read but not commit, stash or switch: crewtab commits your work. Report through the mcp__crewtab tools.`,
    paths && call.mode === 'work' && `You may change only: ${paths.join(', ')}.`,
    budget && `You have a budget of ${budget} tool calls. The mcp__crewtab tools are free.`,
  ];
  return [call.system, ...notes.filter(Boolean)].join('\n\n');
}
