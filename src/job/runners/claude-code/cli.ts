import type { Cli } from '../cli.ts';
import { claudeCodeService } from './service.ts';

export const CLAUDE_CODE: Cli = {
  program: 'claude',
  oldest: '2.1.358',
  install: 'npm install -g @anthropic-ai/claude-code',
  status: ['auth', 'status'],
  signIn: "Run claude setup-token, and put the token in the team's .env as CLAUDE_CODE_OAUTH_TOKEN.",
  keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  tokens: ['CLAUDE_CODE_OAUTH_TOKEN'],
  own: [
    ...['ANTHROPIC_BASE_URL', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_MAX_RETRIES'],
    ...['CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', 'DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DO_NOT_TRACK'],
  ],
  urlVariable: 'ANTHROPIC_BASE_URL',
  service: claudeCodeService,
};
