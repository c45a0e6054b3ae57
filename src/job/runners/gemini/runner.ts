import { speaksAcp } from '../acp/runner.ts';
import { cliEnvironment, cliVariables } from '../cli.ts';
import type { Runner } from '../runner.ts';
import { GEMINI } from './cli.ts';

export const gemini: Runner = {
  ...speaksAcp(async () => (await import('./profile.ts')).openGemini),
  command: [GEMINI.program],
  variables: (access) => cliVariables(GEMINI, access),
  environment: (access) => cliEnvironment(GEMINI, access),
  check: async (installation) => (await import('../check-cli.ts')).checkCli(GEMINI, installation),
};
