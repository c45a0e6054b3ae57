// GitHub's API, for one repository. Load this with import(): it brings Octokit.
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import * as z from 'zod/mini';
import { fetchThrough } from '../../os/network.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { HOUR, MINUTE, SECOND } from '../../task/time.ts';
import type { GitHubSettings } from '../../team/settings.ts';
import type { GitHubAccess } from './access.ts';

export const NEW_TOKEN: string = "Put a classic token with the repo scope in the team's .env, as GITHUB_TOKEN.";

export class GitHubError extends Refusal {
  /** 0 if there was no answer. */
  readonly status: number;
  /** For a rate limit: when to ask again. */
  readonly retryAt: number | null;

  constructor(message: string, status: number, retryAt: number | null) {
    super(message, status === 401 ? [NEW_TOKEN] : []);
    this.status = status;
    this.retryAt = retryAt;
  }
}

const headers = z.record(z.string(), z.unknown());
const restFailure = z.object({ response: z.object({ status: z.number(), headers }) });
/** GraphQL answers 200 whatever went wrong. */
const graphFailure = z.object({
  headers,
  errors: z.array(z.object({ type: z.optional(z.string()), message: z.string() })),
});

/** A limit is a 403 or a 429. It names its wait in one of two headers, or else is to be given a minute. */
function refusalOf(status: number, given: Record<string, unknown>, said: string): GitHubError {
  const now = Date.now();
  const spent = given['x-ratelimit-remaining'] === '0';
  const asked = Number(given['retry-after']) * SECOND + now;
  const limited = status === 429 || (status === 403 && (spent || asked > 0 || /rate limit/i.test(said)));
  const named = asked || (spent && Number(given['x-ratelimit-reset']) * SECOND) || now + MINUTE;
  const message = `GitHub answered ${status}: ${status >= 500 ? 'its server failed' : said}`;
  return new GitHubError(message, status, limited ? Math.min(named, now + 2 * HOUR) : null);
}

function readError(error: unknown): GitHubError {
  const graph = graphFailure.safeParse(error).data;
  if (graph) {
    const status = graph.errors.some(({ type }) => type?.startsWith('RATE_LIMIT')) ? 429 : 422;
    return refusalOf(status, graph.headers, graph.errors.map(({ message }) => message).join('. '));
  }
  const response = restFailure.safeParse(error).data?.response;
  if (response === undefined) return new GitHubError(`GitHub cannot be reached: ${messageOf(error)}`, 0, null);
  return refusalOf(response.status, response.headers, messageOf(error));
}

/** Null if GitHub answers with one of these statuses. A rate limit is thrown all the same. */
export function unless<T>(statuses: number[], answer: Promise<T>): Promise<T | null> {
  return answer.catch((error: unknown) =>
    error instanceof GitHubError && error.retryAt === null && statuses.includes(error.status)
      ? null
      : Promise.reject(error),
  );
}

type Parameters = Record<string, unknown>;

export interface GitHub {
  owner: string;
  /** `path` follows /repos/OWNER/NAME. */
  call<T>(method: string, path: string, schema: z.ZodMiniType<T>, parameters?: Parameters): Promise<T>;
  /** Every page. */
  list<T>(path: string, item: z.ZodMiniType<T>, parameters?: Parameters): Promise<T[]>;
  /** The answer's ETag. If that is still `known`, the request counts against no limit. */
  version(path: string, parameters: Parameters, known: string | null): Promise<string | null>;
  /** For what REST does not tell. */
  graph<T>(query: string, variables: Parameters, schema: z.ZodMiniType<T>): Promise<T>;
  /** `author_association` cannot say: a MEMBER may only read, and a private member shows as none. */
  canWrite(user: User | undefined): Promise<boolean>;
}

/** Null for a deleted account. */
export const userSchema = z.nullable(z.object({ login: z.string() }));
export type User = z.infer<typeof userSchema>;

export function connect(
  { repo, api_url: url }: Pick<GitHubSettings, 'repo' | 'api_url'>,
  { token, network }: GitHubAccess,
): GitHub {
  if (token === undefined || !/^[!-~]+$/.test(token))
    throw new Refusal('GITHUB_TOKEN is not set to a token', [NEW_TOKEN]);
  const send = fetchThrough(network);
  const timed: typeof send = (input, init) => send(input, { ...init, signal: AbortSignal.timeout(30 * SECOND) });
  const octokit = new (Octokit.plugin(paginateRest))({
    auth: token,
    baseUrl: url.replace(/\/+$/, ''),
    userAgent: 'crewtab',
    request: { fetch: timed },
  });
  const read = async <T>(schema: z.ZodMiniType<T>, answer: Promise<unknown>): Promise<T> => {
    const parsed = schema.safeParse(await answer.catch((error: unknown) => Promise.reject(readError(error))));
    if (parsed.success) return parsed.data;
    throw new Refusal(`${url} did not answer as GitHub's API does`, ['Check github.api_url in crewtab.yaml.']);
  };
  const call: GitHub['call'] = (method, path, schema, parameters) =>
    read(
      schema,
      octokit.request(`${method} /repos/${repo}${path}`, parameters).then(({ data }) => data),
    );
  const writers = new Map<string, boolean>();
  return {
    owner: repo.slice(0, repo.indexOf('/')),
    call,
    list: (path, item, parameters) =>
      read(z.array(item), octokit.paginate(`GET /repos/${repo}${path}`, { ...parameters, per_page: 100 })),
    async version(path, parameters, known): Promise<string | null> {
      const conditional = { ...parameters, headers: known ? { 'if-none-match': known } : {} };
      const tagged = z.object({ headers: z.object({ etag: z.optional(z.string()) }) });
      const answer = await unless([304], read(tagged, octokit.request(`GET /repos/${repo}${path}`, conditional)));
      return answer === null ? known : (answer.headers.etag ?? null);
    },
    graph: (query, variables, schema) => read(schema, octokit.graphql(query, variables)),
    async canWrite(user): Promise<boolean> {
      if (!user || user.login.endsWith('[bot]')) return false;
      const { login } = user;
      if (!writers.has(login)) {
        const role = z.object({ permission: z.string() });
        const found = await unless([404], call('GET', '/collaborators/{login}/permission', role, { login }));
        writers.set(login, ['admin', 'write'].includes(found?.permission ?? ''));
      }
      return writers.get(login) === true;
    },
  };
}

/** Those that someone with write access wrote. A stranger instructs no agent. */
export async function byWriters<T extends { user: User }>(hub: GitHub, items: T[]): Promise<T[]> {
  const kept: T[] = [];
  for (const item of items) if (await hub.canWrite(item.user)) kept.push(item);
  return kept;
}
