import { join } from 'node:path';
import type { Cli } from '../cli.ts';

export const CODEX: Cli = {
  program: 'codex',
  oldest: '0.177.3',
  install: 'npm install -g @openai/codex',
  status: ['-c', 'cli_auth_credentials_store="file"', 'login', 'status'],
  signIn: 'Run codex login.',
  personal: '~/.codex/config.toml',
  keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  tokens: [],
  own: ['CODEX_HOME', 'OPENAI_BASE_URL', 'CODEX_CA_CERTIFICATE'],
  urlVariable: 'OPENAI_BASE_URL',
  service: (env, home) => ({
    url: env.OPENAI_BASE_URL || 'https://api.openai.com/v1',
    others: ['chatgpt.com', 'auth.openai.com'],
    signIns: env.CODEX_API_KEY || env.OPENAI_API_KEY ? [] : [['write', env.CODEX_HOME ?? join(home, '.codex')]],
    secrets: [],
  }),
};
