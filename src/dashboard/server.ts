// dashboard/: a front end. It serves the commands over HTTP, and one page that calls them. It holds no rules.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { agentOfToken, digestOf, matchesDigest, newSecret } from '../commands/board/token.ts';
import { hasCode } from '../os/files.ts';
import type { Runtime } from '../rules/runtime.ts';
import { type Actor, OWNER } from '../task/actor.ts';
import { MOST_ATTACHED } from '../task/attachments.ts';
import { oneLine } from '../task/notices.ts';
import { messageOf, Refusal } from '../task/problem.ts';
import { loopbackOnly, securityHeaders } from './guards.ts';
import { openApi } from './openapi.ts';
import { loadPage } from './page-file.ts';
import { readInput } from './read-input.ts';
import { ROUTES, type Route, STATUS_OF } from './routes.ts';

export interface Dashboard {
  url: string;
  /** The owner's. It is in this process's memory only, and ends with it. */
  token: string;
  /** Opens the page, signed in. */
  link: string;
  /** Settles when the first request arrives. */
  visited: Promise<void>;
  close(): Promise<void>;
}

type Signed = { Variables: { actor: Actor; token: string } };

const MOST_BODY_BYTES: number = 1_000_000;
const MOST_WARNINGS: number = 5;
const CHALLENGE = { 'WWW-Authenticate': 'Bearer' };

const fail = (c: Context, status: ContentfulStatusCode, error: string): Response => c.json({ error }, status);

/** Attached files come on top, and base64 makes them a third longer. */
function limitBody({ inputs }: Route): MiddlewareHandler {
  const maxSize = MOST_BODY_BYTES + ('attach' in inputs ? (MOST_ATTACHED.bytes * 4) / 3 : 0);
  const error = `The body is over ${Math.floor(maxSize / 1e6)} MB`;
  // The rest of such a body is never read, so its connection cannot be used again.
  return bodyLimit({ maxSize, onError: (c) => c.json({ error }, 413, { Connection: 'close' }) });
}

/** A header is short, and only ASCII. */
function warningTexts(warnings: string[]): string {
  const first = warnings.slice(0, MOST_WARNINGS).map((text): [string, string] => ['text', oneLine(text, 300)]);
  return new URLSearchParams(first).toString();
}

function buildApp(runtime: Runtime, ownerDigest: string): Hono<Signed> {
  const page = loadPage(runtime.argv[1]);
  const app = new Hono<Signed>().use(securityHeaders(page), loopbackOnly);

  // The page holds no data. With the 401 it signs in from the token that it kept, which a cookie could not do safely:
  // a cookie goes to every port of this host.
  app.get('/', (c) => {
    const token = c.req.query('token') ?? bearerOf(c);
    return matchesDigest(token, ownerDigest) ? c.html(page.html) : c.html(page.html, 401, CHALLENGE);
  });

  app.use(async (c, next) => {
    const token = bearerOf(c);
    const actor = matchesDigest(token, ownerDigest) ? OWNER : await agentOfToken(runtime.root, token);
    const error = 'Send "Authorization: Bearer TOKEN", with a token from crewtab dashboard or crewtab token';
    if (actor === null) return c.json({ error }, 401, CHALLENGE);
    c.set('actor', actor);
    c.set('token', token);
    return next();
  });

  app.get('/api/openapi.json', (c) => c.json(openApi(new URL(c.req.url).origin)));
  for (const route of ROUTES) {
    app.on(route.method, route.path, limitBody(route), async (c) => {
      const warnings: string[] = [];
      const caller = { ...runtime, actor: c.var.actor, warn: (text: string) => void warnings.push(text) };
      const output = await route.call(caller, await readInput(route, c.req, c.var.token));
      if (warnings.length > 0) c.header('Crewtab-Warnings', String(warnings.length));
      if (warnings.length > 0 && route.method !== 'GET') c.header('Crewtab-Warning-Texts', warningTexts(warnings));
      return c.body(JSON.stringify(output), route.status, { 'Content-Type': 'application/json' });
    });
  }
  app.notFound((c) => fail(c, 404, 'There is no such route. See /api/openapi.json'));
  app.onError((error, c) => fail(c, error instanceof Refusal ? STATUS_OF[error.kind] : 500, messageOf(error)));
  return app;
}

function bearerOf(c: Context): string {
  return /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '')?.[1] ?? '';
}

/** The adapter's request is a stand-in, which `bodyLimit` cannot copy, as it does when no length was sent. */
function realRequest({ url, method, headers, body }: Request): Request {
  return new Request(url, { method, headers, body, duplex: 'half' });
}

/** Returns once it listens. Port 0 takes any that is free. */
export async function startDashboard(
  { root, argv, now, warn, report, carryOut }: Runtime,
  port: number,
): Promise<Dashboard> {
  const token = newSecret();
  const app = buildApp({ root, argv, now, warn, report, carryOut }, digestOf(token));
  // Slack's client shares this process, and needs the real Request and Response.
  const listener = getRequestListener((request) => app.fetch(realRequest(request)), { overrideGlobalObjects: false });
  const server = createServer(listener);
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error;
    throw new Refusal(`Port ${port} is taken, or is not open to you`, [
      'Choose another with --port N, or any with --port 0.',
    ]);
  });
  const address = server.address();
  const url = `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}`;
  return {
    url,
    token,
    link: `${url}/?token=${token}`,
    visited: new Promise((resolve) => server.once('request', () => resolve())),
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
