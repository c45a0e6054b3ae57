// Where Claude Code finds its model: at Anthropic or a gateway, on Bedrock, or on Vertex.
import { join } from 'node:path';
import { rulesFor } from '../../sandbox/mounts.ts';
import type { Cli, Service } from '../cli.ts';

type Variables = Record<string, string>;

const isOn = (value: string = ''): boolean => /^(1|true|yes|on)$/i.test(value);

const AWS_SECRETS: string[] = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_BEARER_TOKEN_BEDROCK',
];
const AWS_FILES: string[] = ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE'];
const BEDROCK: string[] = [
  ...['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_SKIP_BEDROCK_AUTH', 'ANTHROPIC_BEDROCK_BASE_URL'],
  ...['AWS_REGION', 'AWS_DEFAULT_REGION', 'AWS_PROFILE', 'AWS_ROLE_ARN', ...AWS_SECRETS, ...AWS_FILES],
];
const VERTEX: string[] = [
  ...['CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_SKIP_VERTEX_AUTH', 'ANTHROPIC_VERTEX_BASE_URL', 'CLOUD_ML_REGION'],
  ...['ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT', 'GOOGLE_APPLICATION_CREDENTIALS'],
];

/** A cloud's keys may be there for a deployment, so a session gets them only if that cloud serves its model. */
export const claudeCodeCloud: NonNullable<Cli['cloud']> = (env) => {
  if (isOn(env.CLAUDE_CODE_USE_BEDROCK)) return { name: 'Bedrock', variables: BEDROCK };
  const regions = Object.keys(env).filter((name) => name.startsWith('VERTEX_REGION_'));
  return isOn(env.CLAUDE_CODE_USE_VERTEX) ? { name: 'Vertex', variables: [...VERTEX, ...regions] } : null;
};

function bedrock(env: Variables, home: string): Service {
  const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1';
  const regional = ['bedrock-runtime', 'bedrock', 'sts', 'oidc', 'portal.sso'].map((name) => `${name}.${region}`);
  const hosts = [...regional, 'sts'].map((name) => `${name}.amazonaws.com`);
  return {
    url: null,
    others: [...hosts, ...(env.ANTHROPIC_BEDROCK_BASE_URL ? [env.ANTHROPIC_BEDROCK_BASE_URL] : [])],
    signIns: [
      ['write', join(home, '.aws')],
      ...rulesFor(
        'read',
        AWS_FILES.flatMap((name) => env[name] || []),
      ),
    ],
    secrets: [...AWS_SECRETS, 'ANTHROPIC_CUSTOM_HEADERS'],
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
  const own = Object.entries(env).flatMap(([name, at]) =>
    name.startsWith('VERTEX_REGION_') ? `${at}-aiplatform` : [],
  );
  const hosts = [...names, ...own].map((name) => `${name}.googleapis.com`);
  return {
    url: null,
    others: [...hosts, ...(env.ANTHROPIC_VERTEX_BASE_URL ? [env.ANTHROPIC_VERTEX_BASE_URL] : [])],
    signIns: [['read', env.GOOGLE_APPLICATION_CREDENTIALS ?? join(home, '.config/gcloud')]],
    secrets: ['GOOGLE_APPLICATION_CREDENTIALS', 'ANTHROPIC_CUSTOM_HEADERS'],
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
