import type { Cli } from '../cli.ts';
import { claudeCodeCloud, claudeCodeService } from './service.ts';

export const CLAUDE_CODE: Cli = {
  program: 'claude',
  oldest: '2.1.358',
  install: 'npm install -g @anthropic-ai/claude-code',
  status: ['--setting-sources=', 'auth', 'status'],
  signIn: "Run claude setup-token, and put the token in the team's .env as CLAUDE_CODE_OAUTH_TOKEN.",
  personal: '~/.claude/settings.json',
  keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  tokens: ['CLAUDE_CODE_OAUTH_TOKEN'],
  own: [
    ...['ANTHROPIC_CUSTOM_HEADERS', 'CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS', 'DISABLE_PROMPT_CACHING'],
    ...['OPUS', 'SONNET', 'HAIKU'].map((alias) => `ANTHROPIC_DEFAULT_${alias}_MODEL`),
    ...['ANTHROPIC_BASE_URL', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_MAX_RETRIES'],
    ...['CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', 'DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DO_NOT_TRACK'],
  ],
  urlVariable: 'ANTHROPIC_BASE_URL',
  cloud: claudeCodeCloud,
  service: claudeCodeService,
};
