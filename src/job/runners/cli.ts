// What the agent CLIs have in common: a program to install, a service to reach, and a sign-in or a key.
import { Refusal } from '../../task/problem.ts';
import { allowedEnvironment } from '../environment.ts';
import type { Rule } from '../sandbox/mounts.ts';
import type { Access } from './runner.ts';

/** What a CLI needs to reach its model. */
export interface Service {
  /** The API that takes its key, if one does. */
  url: string | null;
  /** The other hosts and URLs that it calls. */
  others: string[];
  /** The folders that hold its sign-in, and the variables that do besides its keys and tokens. */
  signIns: Rule[];
  secrets: string[];
}

export interface Cli {
  program: string;
  /** The version that the restrictions are tested against. An older one may ignore some in silence. */
  oldest: string;
  install: string;
  /** The arguments with which it fails unless it is signed in, or else how to tell. */
  status: string[] | ((env: Record<string, string>) => boolean);
  signIn: string;
  /** The user's own settings, which no session loads. */
  personal: string;
  /** The variables that may hold its API key, that may hold a sign-in, and that set it up. */
  keys: string[];
  tokens: string[];
  own: string[];
  /** The cloud that these variables choose in place of its own API, with the variables that it then reads. */
  cloud?(env: Access['ownerEnv']): { name: string; variables: string[] } | null;
  /** The variable that moves its API. */
  urlVariable: string;
  service(env: Record<string, string>, home: string): Service;
}

export function cliVariables({ keys, tokens, own, cloud }: Cli, { auth, ownerEnv }: Omit<Access, 'passEnv'>): string[] {
  return [...(cloud?.(ownerEnv)?.variables ?? [...(auth === 'api-key' ? keys : []), ...tokens]), ...own];
}

/** With `auth: login` a CLI gets no key, even one that a role names: it would bill it. */
export function cliEnvironment(
  { keys, tokens, own, cloud }: Cli,
  { auth, ownerEnv, passEnv }: Access,
): Record<string, string> {
  const names = [...passEnv, ...tokens, ...own].filter((name) => !keys.includes(name));
  const chosen = cloud?.(ownerEnv);
  if (chosen) return allowedEnvironment(ownerEnv, [...names, ...chosen.variables]);
  if (auth === 'login') return allowedEnvironment(ownerEnv, names);
  const key = keys.find((name) => ownerEnv[name]);
  if (key === undefined) {
    throw new Refusal(`auth is api-key, but ${keys.join(' or ')} is not set.`, ["Put the key in the team's .env."]);
  }
  return allowedEnvironment(ownerEnv, [...names.filter((name) => !tokens.includes(name)), key]);
}
