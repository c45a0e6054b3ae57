// Where Claude Code finds its model: at Anthropic or a gateway, on Bedrock, or on Vertex.
import { join } from 'node:path';
import type { Service } from '../cli.ts';

type Variables = Record<string, string>;

const isOn = (value: string = ''): boolean => /^(1|true|yes|on)$/i.test(value);

function bedrock(env: Variables, home: string): Service {
  const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1';
  const regional = ['bedrock-runtime', 'bedrock', 'sts', 'oidc', 'portal.sso'].map((name) => `${name}.${region}`);
  const hosts = [...regional, 'sts'].map((name) => `${name}.amazonaws.com`);
  return {
    url: null,
    others: [...hosts, ...(env.ANTHROPIC_BEDROCK_BASE_URL ? [env.ANTHROPIC_BEDROCK_BASE_URL] : [])],
    signIns: [['write', join(home, '.aws')]],
    secrets: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_BEARER_TOKEN_BEDROCK'],
  };
}

function vertex(env: Variables, home: string): Service {
  const region = env.CLOUD_ML_REGION ?? 'us-east5';
  const names = [
    `${region}-aiplatform`,
    `aiplatform.${region}.rep`,
    'aiplatform',
    'oauth2',
    'sts',
    'iamcredentials',
    'www',
  ];
  const hosts = names.map((name) => `${name}.googleapis.com`);
  return {
    url: null,
    others: [...hosts, ...(env.ANTHROPIC_VERTEX_BASE_URL ? [env.ANTHROPIC_VERTEX_BASE_URL] : [])],
    signIns: [['read', env.GOOGLE_APPLICATION_CREDENTIALS ?? join(home, '.config/gcloud')]],
    secrets: ['GOOGLE_APPLICATION_CREDENTIALS'],
  };
}

export function claudeCodeService(env: Variables, home: string): Service {
  if (isOn(env.CLAUDE_CODE_USE_BEDROCK)) return bedrock(env, home);
  if (isOn(env.CLAUDE_CODE_USE_VERTEX)) return vertex(env, home);
  const hasKey = Boolean(env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN || env.CLAUDE_CODE_OAUTH_TOKEN);
  return {
    url: env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com',
    others: ['api.anthropic.com', 'platform.claude.com', 'claude.ai'],
    // The whole folder, because a refresh replaces the file.
    signIns: hasKey ? [] : [['write', env.CLAUDE_CONFIG_DIR ?? join(home, '.claude')]],
    secrets: ['ANTHROPIC_CUSTOM_HEADERS'],
  };
}
