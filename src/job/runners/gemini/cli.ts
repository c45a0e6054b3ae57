import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Cli } from '../cli.ts';

export const signInFile = (env: Record<string, string>): string =>
  join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), '.gemini/oauth_creds.json');

export const GEMINI: Cli = {
  program: 'gemini',
  oldest: '0.72.0',
  install: 'npm install -g @google/gemini-cli',
  status: (env) => existsSync(signInFile(env)),
  signIn: 'Run gemini, and sign in with Google.',
  personal: '~/.gemini/settings.json',
  keys: ['GEMINI_API_KEY'],
  tokens: [],
  own: ['GEMINI_CLI_HOME', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_CLOUD_PROJECT'],
  urlVariable: 'GOOGLE_GEMINI_BASE_URL',
  service: (env) => ({
    url: env.GOOGLE_GEMINI_BASE_URL || 'https://generativelanguage.googleapis.com',
    others: env.GEMINI_API_KEY ? [] : ['cloudcode-pa', 'oauth2', 'www'].map((name) => `${name}.googleapis.com`),
    signIns: env.GEMINI_API_KEY ? [] : [['write', dirname(signInFile(env))]],
    secrets: ['GEMINI_CLI_HOME', 'GEMINI_SYSTEM_MD', 'NO_BROWSER'],
  }),
};
