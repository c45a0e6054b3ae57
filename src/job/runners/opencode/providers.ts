// Where opencode finds a model: the providers in the owner's own settings, those signed in to, and those with a key.
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { readText } from '../../../os/files.ts';
import { messageOf, Refusal } from '../../../task/problem.ts';
import { allowedEnvironment } from '../../environment.ts';
import type { Cli, Service } from '../cli.ts';
import type { Access } from '../runner.ts';

type Variables = Access['ownerEnv'];

/** Any other provider needs a `baseURL`, or its host in the role's `network`. */
const KNOWN: Record<string, { key?: string; hosts: string[] }> = {
  anthropic: { key: 'ANTHROPIC_API_KEY', hosts: ['api.anthropic.com'] },
  openai: { key: 'OPENAI_API_KEY', hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'] },
  google: { key: 'GOOGLE_GENERATIVE_AI_API_KEY', hosts: ['generativelanguage.googleapis.com'] },
  openrouter: { key: 'OPENROUTER_API_KEY', hosts: ['openrouter.ai'] },
  opencode: { key: 'OPENCODE_API_KEY', hosts: ['opencode.ai'] },
  'github-copilot': { hosts: ['api.github.com', '*.githubcopilot.com'] },
};
const KEYS: string[] = Object.values(KNOWN).flatMap(({ key }) => key ?? []);

const provider = z.looseObject({ options: z.optional(z.looseObject({ baseURL: z.optional(z.string()) })) });
const ownSettings = z.object({
  model: z.optional(z.string()),
  provider: z._default(z.record(z.string(), provider), {}),
});
export type OwnSettings = z.infer<typeof ownSettings>;

const folderOf = (env: Variables, variable: string, usual: string): string =>
  join(env[variable] || join(env.HOME ?? homedir(), usual), 'opencode');

export const signInFile = (env: Variables): string => join(folderOf(env, 'XDG_DATA_HOME', '.local/share'), 'auth.json');

/** Its files may have comments, and a comma after the last item. */
function readJsonc<T>(path: string, schema: z.ZodMiniType<T>, home: string = ''): T {
  const outsideStrings = (text: string, what: RegExp): string =>
    text.replace(new RegExp(`("(?:\\\\.|[^"\\\\])*")|${what.source}`, 'g'), '$1');
  const plain = outsideStrings(outsideStrings(readText(path) ?? '', /\/\/.*|\/\*[\s\S]*?\*\//), /,(?=\s*[}\]])/);
  // A key may be in a file, which a session cannot see.
  const fileText = (name: string): string => readText(resolve(dirname(path), name.replace(/^~/, home)))?.trim() ?? '';
  const withFiles = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(/\{file:([^}]+)\}/g, (_, name: string) => fileText(name)) : value;
  try {
    return schema.parse(JSON.parse(plain.trim() || '{}', withFiles));
  } catch (error) {
    // The parser's own words may quote a key.
    const fault = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error).replace(/\s+/g, ' ');
    throw new Refusal(`${path} cannot be read: ${fault}`, ['Mend it, so that opencode itself starts.']);
  }
}

/** All that a session takes from the owner's settings. */
export function readOwnSettings(env: Variables): OwnSettings {
  const folder = folderOf(env, 'XDG_CONFIG_HOME', '.config');
  const [first, second] = ['opencode.json', 'opencode.jsonc'].map((name) =>
    readJsonc(join(folder, name), ownSettings, env.HOME),
  );
  return { model: second?.model ?? first?.model, provider: { ...first?.provider, ...second?.provider } };
}

const namedIn = (settings: OwnSettings): string[] =>
  [...JSON.stringify(settings).matchAll(/\{env:(\w+)\}/g)].map(([, name = '']) => name);

export function providersOf(env: Variables): string[] {
  const keyed = Object.entries(KNOWN).flatMap(([name, { key }]) => (key && env[key] ? name : []));
  const signedIn = Object.keys(readJsonc(signInFile(env), z.record(z.string(), z.unknown())));
  return [...new Set([...Object.keys(readOwnSettings(env).provider), ...signedIn, ...keyed])];
}

/** With `auth: login` it gets no key but those that its own settings name. */
export function opencodeVariables({ auth, ownerEnv }: Omit<Access, 'passEnv'>): string[] {
  return [...(auth === 'api-key' ? KEYS : []), ...namedIn(readOwnSettings(ownerEnv))];
}

export function opencodeEnvironment(access: Access): Record<string, string> {
  const passed = access.passEnv.filter((name) => !KEYS.includes(name));
  return allowedEnvironment(access.ownerEnv, [...passed, ...opencodeVariables(access)]);
}

export const OPENCODE: Cli = {
  program: 'opencode',
  oldest: '1.19.5',
  install: 'npm install -g opencode-ai',
  status: (env) => providersOf(env).length > 0,
  signIn: 'Run opencode auth login, or add a provider to ~/.config/opencode/opencode.json.',
  personal: 'more of its settings than provider and model',
  keys: KEYS,
  tokens: [],
  own: [],
  urlVariable: 'OPENCODE_CONFIG_CONTENT',
  // Several providers may be in use, so no one relay can hold the key.
  service(env): Service {
    const settings = readOwnSettings(env);
    const placesOf = (name: string): string[] => {
      const url = settings.provider[name]?.options?.baseURL?.replace(
        /\{env:(\w+)\}/g,
        (_, key: string) => env[key] ?? '',
      );
      return url ? [url] : (KNOWN[name]?.hosts ?? []);
    };
    return {
      url: null,
      others: providersOf(env).flatMap(placesOf),
      signIns: [['write', dirname(signInFile(env))]],
      secrets: [...namedIn(settings), 'OPENCODE_CONFIG_CONTENT', 'OPENCODE_SERVER_PASSWORD'],
    };
  },
};
