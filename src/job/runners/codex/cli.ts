import type { Cli } from '../cli.ts';
import { EDIT_TOOLS } from '../tools.ts';

export const CODEX: Cli = {
  program: 'codex',
  oldest: '0.177.3',
  install: 'npm install -g @openai/codex',
  status: ['login', 'status'],
  signIn: 'Run codex login.',
  keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  tokens: [],
  own: ['CODEX_HOME', 'OPENAI_BASE_URL', 'CODEX_CA_CERTIFICATE'],
  sandbox: {
    linuxTrials: [['bwrap', ...'--ro-bind / / --dev /dev --unshare-user --unshare-net /bin/sh -c :'.split(' ')]],
    confines: ['Bash', ...EDIT_TOOLS],
  },
};
