import { speaksAcp } from '../acp/runner.ts';
import type { Runner } from '../runner.ts';
import { OPENCODE, opencodeEnvironment, opencodeVariables } from './providers.ts';

export const opencode: Runner = {
  ...speaksAcp(async () => (await import('./profile.ts')).openOpencode),
  command: [OPENCODE.program],
  variables: opencodeVariables,
  environment: opencodeEnvironment,
  check: async (installation) => (await import('./check.ts')).checkOpencode(installation),
};
