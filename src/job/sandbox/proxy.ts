// The one way from a job to another host. It runs outside the sandbox, so it can hold keys that the job never sees.
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../task/problem.ts';
import { type Address, addressOf, isLoopback, namesAddress } from './hosts.ts';
import type { Reach, Upstream } from './upstream.ts';

export interface Policy {
  /** The hosts that this request may reach. */
  hosts(request: IncomingMessage): string[];
  /** More hosts, which take a request to find. */
  downloadHosts(): Promise<string[]>;
  /** What answers in place of this address, to add a token. */
  standIn(to: Address): ((client: Duplex) => void) | null;
  /** The headers to add to a plain request. */
  tokenFor(request: IncomingMessage, url: URL): Record<string, string>;
  /** Returns the words to answer with. */
  refuse(to: Address): string;
}

function lead(from: Duplex, to: Duplex): void {
  if (from.destroyed) to.destroy();
  from.on('error', () => to.destroy()).on('close', () => to.end(() => to.destroy()));
  from.pipe(to);
}

export function splice(one: Duplex, other: Duplex): void {
  lead(one, other);
  lead(other, one);
}

function reachOf(hosts: string[], to: Address): Reach | null {
  const entries = hosts.filter((entry) => namesAddress(entry, to));
  if (entries.some((entry) => entry !== '*')) return 'named';
  return entries.length > 0 && !isLoopback(to.host) ? 'public' : null;
}

export function createProxy(upstream: Upstream, policy: Policy): Server {
  const reachFor = async (request: IncomingMessage, to: Address): Promise<Reach | null> =>
    reachOf(policy.hosts(request), to) ?? reachOf(await policy.downloadHosts(), to);

  const server = createServer({ requestTimeout: 0 }, async (request, response) => {
    const url = URL.parse(request.url ?? '');
    if (url === null || !/^https?:$/.test(url.protocol)) return void response.writeHead(400).end();
    const reach = await reachFor(request, addressOf(url));
    if (reach === null) response.writeHead(403).end(`${policy.refuse(addressOf(url))}\n`);
    else upstream.forward(request, response, url, reach, policy.tokenFor(request, url));
  });

  async function tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const to = addressOf(new URL(`https://${request.url}`));
    const reach = await reachFor(request, to);
    if (reach === null) return void client.end(`HTTP/1.1 403 Forbidden\r\n\r\n${policy.refuse(to)}\n`);
    const standIn = policy.standIn(to);
    const far = standIn ? null : await upstream.tunnel(to, reach);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    client.unshift(head);
    if (far === null) standIn?.(client);
    else splice(client, far);
  }

  return server.on('connect', (request, client, head) => {
    client.on('error', () => {});
    tunnel(request, client, head).catch((error: unknown) =>
      client.end(`HTTP/1.1 502 Bad Gateway\r\n\r\ncrewtab's proxy could not reach it: ${messageOf(error)}\n`),
    );
  });
}
