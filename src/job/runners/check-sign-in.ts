// For `doctor`: can this runner start, sign in and sandbox its shell with this environment? No model is called.
import { spawnSync } from 'node:child_process';
import { fail, type Probe, pass } from '../../os/probe.ts';
import { isOlder } from '../../os/versions.ts';
import { messageOf } from '../../task/problem.ts';
import type { RunnerChoice } from '../../team/values.ts';
import type { AgentCall } from '../agent-call.ts';
import { allowedEnvironment } from '../environment.ts';
import { locateProgram } from './command.ts';
import { findProgram } from './find-program.ts';
import { SANDBOX_MEND, sandboxFault } from './sandbox.ts';
import { type Cli, cliEnvironment } from './session-environment.ts';

export interface RunnerCheck extends Probe {
  /** It failed, but sessions run all the same. */
  optional?: boolean;
  /** The program was looked for on PATH, and is not there. */
  notOnPath?: boolean;
}

type Setting = Pick<AgentCall, 'root' | 'auth' | 'ownerEnv'> & Partial<Pick<AgentCall, 'sandbox'>>;

/** `oldest` is the version that the restrictions are tested against. An older one may ignore some in silence. */
const CLIS = {
  'claude-code': {
    program: 'claude',
    oldest: '2.1.358',
    install: 'npm install -g @anthropic-ai/claude-code',
    status: ['auth', 'status'],
    signIn: "Run claude setup-token, and put the token in the team's .env as CLAUDE_CODE_OAUTH_TOKEN.",
  },
  codex: {
    program: 'codex',
    oldest: '0.177.3',
    install: 'npm install -g @openai/codex',
    status: ['login', 'status'],
    signIn: 'Run codex login.',
  },
};

function ask(path: string, args: string[], env: Record<string, string>, cwd: string): string | null {
  const { status, stdout } = spawnSync(path, args, { cwd, env, encoding: 'utf8', timeout: 30_000 });
  return status === 0 ? stdout : null;
}

function checkSignIn(cli: Cli, path: string, owner: Setting): RunnerCheck {
  const { program, status, signIn } = CLIS[cli];
  try {
    const env = cliEnvironment(cli, { ...owner, passEnv: [] });
    if (owner.auth === 'api-key') return pass(`${program} has an API key, which was not tried`);
    if (ask(path, status, env, owner.root) !== null) return pass(`${program} is signed in`);
    return fail(`${program} is not signed in`, `${signIn} Or set auth: api-key.`);
  } catch (error) {
    const [detail = '', mend = ''] = messageOf(error).split('\n  ');
    return fail(detail, mend);
  }
}

function checkCli(cli: Cli, owner: Setting): RunnerCheck[] {
  const { program, oldest, install } = CLIS[cli];
  const env = cliEnvironment(cli, { ...owner, auth: 'login', passEnv: [] });
  const path = findProgram(program, env);
  if (path === null) return [{ ...fail(`${program} is not on PATH (${env.PATH})`, `Run ${install}`), notOnPath: true }];
  const version = /\d+\.\d+\.\d+/.exec(ask(path, ['--version'], env, owner.root) ?? '')?.[0];
  if (version === undefined) return [fail(`${path} does not run`, `Run ${install}`)];
  const checks = [
    isOlder(version, oldest)
      ? fail(`${program} ${version} is older than ${oldest}, and may ignore a role's restrictions`, `Run ${install}`)
      : pass(`${program} ${version} at ${path}`),
    checkSignIn(cli, path, owner),
  ];
  if (owner.sandbox === 'off') return checks;
  const fault = sandboxFault(cli, env);
  if (fault === null) return [...checks, pass(`${program}'s sandbox works here`)];
  const missing = fail(`${program} has no sandbox: ${fault}`, `${SANDBOX_MEND} Or set sandbox: off.`);
  return [...checks, { ...missing, optional: owner.sandbox !== 'required' }];
}

export async function checkRunner(runner: RunnerChoice, owner: Setting): Promise<RunnerCheck[]> {
  if (typeof runner === 'string') return checkCli(runner, owner);
  const [program = ''] = runner.command;
  const path = findProgram(locateProgram(owner.root, program), allowedEnvironment(owner.ownerEnv, []));
  const mend = "Give a program on PATH or a path from the team's root, and make it executable with chmod +x.";
  return [path === null ? fail(`${program} is not a program that can run`, mend) : pass(`${program} is ${path}`)];
}
