// For `doctor`: can this runner start and sign in with this environment? No model is called.
import { spawnSync } from 'node:child_process';
import { findProgram } from '../../os/find-program.ts';
import { fail, pass } from '../../os/probe.ts';
import { isOlder } from '../../os/versions.ts';
import { messageOf } from '../../task/problem.ts';
import { type Cli, cliEnvironment } from './cli.ts';
import type { Installation, RunnerCheck } from './runner.ts';

function ask(path: string, args: string[], env: Record<string, string>, cwd: string): string | null {
  const { status, stdout } = spawnSync(path, args, { cwd, env, encoding: 'utf8', timeout: 30_000 });
  return status === 0 ? stdout : null;
}

function checkSignIn(cli: Cli, path: string, owner: Installation): RunnerCheck {
  const { program, status, signIn, personal } = cli;
  const env = cliEnvironment(cli, { ...owner, passEnv: [] });
  const cloud = cli.cloud?.(env);
  if (cloud) return pass(`${program} uses ${cloud.name}, whose credentials were not tried`);
  if (owner.auth === 'api-key') return pass(`${program} has an API key, which was not tried`);
  const isSignedIn = Array.isArray(status) ? ask(path, status, env, owner.root) !== null : status(env);
  if (isSignedIn) return pass(`${program} is signed in`);
  return fail(
    `${program} is not signed in`,
    `${signIn} Or set auth: api-key.\nSessions do not load ${personal}: put a key, a gateway or a cloud that is set there in the team's .env.`,
  );
}

function orRefusal(check: () => RunnerCheck): RunnerCheck {
  try {
    return check();
  } catch (error) {
    const [detail = '', mend = ''] = messageOf(error).split('\n  ');
    return fail(detail, mend);
  }
}

export function checkCli(cli: Cli, owner: Installation, signIn: typeof checkSignIn = checkSignIn): RunnerCheck[] {
  const { program, oldest, install } = cli;
  const env = cliEnvironment(cli, { ...owner, auth: 'login', passEnv: [] });
  const path = findProgram(program, env);
  if (path === null) return [{ ...fail(`${program} is not on PATH (${env.PATH})`, `Run ${install}`), notOnPath: true }];
  const version = /\d+\.\d+\.\d+/.exec(ask(path, ['--version'], env, owner.root) ?? '')?.[0];
  if (version === undefined) return [fail(`${path} does not run`, `Run ${install}`)];
  return [
    isOlder(version, oldest)
      ? fail(`${program} ${version} is older than ${oldest}, and may ignore a role's restrictions`, `Run ${install}`)
      : pass(`${program} ${version} at ${path}`),
    orRefusal(() => signIn(cli, path, owner)),
  ];
}
