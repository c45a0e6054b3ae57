// A job's network: each way out is a port on its own loopback, which leads to a Unix socket that is served from outside.
import { randomBytes } from 'node:crypto';
import { createServer as createHttpServer, type Server as HttpServer, type IncomingMessage } from 'node:http';
import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { downloadHosts } from './download-hosts.ts';
import { type Address, addressOf, entryFor, isLoopback } from './hosts.ts';
import { createProxy, splice } from './proxy.ts';
import { type Registries, tokenFor } from './registries.ts';
import { freePort, serveOn } from './sockets.ts';
import { standInCertificate } from './stand-in-certificate.ts';
import { credentialsOf, dial, openUpstream } from './upstream.ts';

export interface Destinations {
  hosts: string[];
  ports: number[];
  registries: Registries;
}

export interface Network {
  /** By port inside, the socket that it leads to. */
  bridges: Map<number, string>;
  proxy: URL;
  /** The proxy's variables for any process. */
  variables: Record<string, string>;
  /** A certificate that package managers must trust, or ''. */
  certificate: string;
  /** Opens more hosts and URLs, to a process that has the variables that this returns and to no other. */
  admit(places: string[]): Promise<Record<string, string>>;
  /** A URL inside that stands for this one, and a key for it that is worth nothing outside. */
  relay(url: string, key: string): Promise<{ url: string; key: string }>;
  close(): void;
}

function proxyVariables(url: string): Record<string, string> {
  // The names by which a dev server says that it listens on the job's own loopback.
  const local = 'localhost,.localhost,127.0.0.1,0.0.0.0,::1';
  const upper = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: local };
  const lower = { http_proxy: url, https_proxy: url, no_proxy: local };
  return { ...upper, ...lower, YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url };
}

export async function openNetwork(
  { hosts, ports, registries }: Destinations,
  { sockets, env, refuse }: { sockets: string; env: Record<string, string | undefined>; refuse(to: Address): string },
): Promise<Network> {
  const upstream = openUpstream(env, registries.ca);
  const bridges = new Map<number, string>();
  const closers: (() => void)[] = [];
  const urls = registries.urls.map((url) => new URL(url));
  const withToken = urls.filter((url) => registries.tokens.some(({ prefix }) => prefix.startsWith(`//${url.host}/`)));
  const secured = withToken.filter(({ protocol }) => protocol === 'https:');
  const identity = secured.length > 0 ? standInCertificate(secured.map((url) => addressOf(url).host)) : null;

  async function bridge(port: number, server: Server): Promise<number> {
    const path = join(sockets, `${port}.sock`);
    if (!bridges.has(port)) closers.push(await serveOn(path, server));
    bridges.set(port, path);
    return port;
  }

  function toMachine({ host, port }: Address): Promise<number> {
    const server = createServer({ allowHalfOpen: true }, (client) => {
      dial({ host, port }).then(
        (far) => splice(client, far),
        () => client.destroy(),
      );
    });
    return bridge(port, server);
  }

  /** Only a download gets the token, so a job cannot publish. */
  const headersFor = ({ method }: IncomingMessage, url: URL): Record<string, string> => {
    const authorization = method === 'GET' || method === 'HEAD' ? tokenFor(registries, url) : null;
    return authorization === null ? {} : { authorization };
  };

  function standIn({ host, port }: Address): ((client: Duplex) => void) | null {
    const registry = withToken.find((url) => entryFor(addressOf(url)) === entryFor({ host, port }));
    if (registry === undefined) return null;
    const server = serverFor(registry.origin, headersFor);
    const isSecure = registry.protocol === 'https:';
    return (client) =>
      server.emit('connection', isSecure ? new TLSSocket(client, { isServer: true, ...identity }) : client);
  }

  /** Whatever is asked of it goes to `origin`, with more headers. It is refused if they are null. */
  function serverFor(
    origin: string,
    headers: (request: IncomingMessage, url: URL) => Record<string, string> | null,
  ): HttpServer {
    return createHttpServer({ requestTimeout: 0 }, (request, response) => {
      const url = request.url?.startsWith('/') ? URL.parse(origin + request.url) : null;
      const added = url && headers(request, url);
      if (url === null || added === null) response.writeHead(403).end();
      else upstream.forward(request, response, url, 'named', added);
    });
  }

  const open = [
    ...hosts,
    ...urls.map((url) => entryFor(addressOf(url))),
    ...ports.flatMap((port) => [`localhost:${port}`, `127.0.0.1:${port}`]),
  ];
  const admitted: string[] = [];
  const pass = `crewtab:${randomBytes(16).toString('hex')}`;
  const hasPass = ({ headers }: IncomingMessage): boolean =>
    headers['proxy-authorization'] === credentialsOf(new URL(`http://${pass}@proxy`));
  let pointedTo: Promise<string[]> | undefined;
  const proxy = createProxy(upstream, {
    downloadHosts: () => (pointedTo ??= downloadHosts(registries, upstream)),
    hosts: (request) => (hasPass(request) ? [...open, ...admitted] : open),
    ...{ standIn, tokenFor: headersFor, refuse },
  });
  const proxyPort = await bridge(await freePort(), proxy);

  // On macOS the job's loopback is the machine's, and these ports are taken.
  const ownsLoopback = process.platform === 'linux';
  for (const address of ownsLoopback ? urls.map(addressOf).filter(({ host }) => isLoopback(host)) : []) {
    const answer = standIn(address);
    await (answer ? bridge(address.port, createServer(answer)) : toMachine(address));
  }
  for (const port of ownsLoopback ? ports : []) await toMachine({ host: 'localhost', port });

  return {
    bridges,
    proxy: new URL(`http://127.0.0.1:${proxyPort}`),
    variables: proxyVariables(`http://127.0.0.1:${proxyPort}`),
    certificate: identity?.cert ?? '',
    async admit(places): Promise<Record<string, string>> {
      for (const place of places) {
        const address = place.includes('://') ? addressOf(new URL(place)) : null;
        admitted.push(address ? entryFor(address) : place);
        if (address && isLoopback(address.host)) await toMachine(address);
      }
      return proxyVariables(`http://${pass}@127.0.0.1:${proxyPort}`);
    },
    async relay(base, key): Promise<{ url: string; key: string }> {
      const { origin, pathname, search } = new URL(base);
      const standInKey = `crewtab-${randomBytes(16).toString('hex')}`;
      const server = serverFor(origin, ({ headers }) => {
        const bearing = ['authorization', 'x-api-key', 'x-goog-api-key'].filter((name) =>
          headers[name]?.includes(standInKey),
        );
        if (bearing.length === 0) return null;
        return Object.fromEntries(bearing.map((name) => [name, String(headers[name]).replace(standInKey, () => key)]));
      });
      const port = await bridge(await freePort(), server);
      return { url: `http://127.0.0.1:${port}${pathname.replace(/\/$/, '')}${search}`, key: standInKey };
    },
    close(): void {
      for (const close of closers) close();
    },
  };
}
