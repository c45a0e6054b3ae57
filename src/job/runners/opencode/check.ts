import { findProgram } from '../../../os/find-program.ts';
import { fail, pass } from '../../../os/probe.ts';
import { checkCli } from '../check-cli.ts';
import type { Installation, RunnerCheck } from '../runner.ts';
import { OPENCODE, opencodeEnvironment, providersOf } from './providers.ts';

function checkProviders(owner: Installation): RunnerCheck {
  const env = opencodeEnvironment({ ...owner, passEnv: [] });
  const names = providersOf(env).join(', ');
  if (names === '') return fail('opencode has no provider of models', `${OPENCODE.signIn} Or set auth: api-key.`);
  const lack = findProgram('rg', env) ? '' : '. Without ripgrep, it has no Glob or Grep';
  return pass(`opencode has the providers ${names}, which were not tried${lack}`);
}

export const checkOpencode = (owner: Installation): RunnerCheck[] =>
  checkCli(OPENCODE, owner, () => checkProviders(owner));
