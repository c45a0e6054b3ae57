// The proxy's way out of the machine: through the owner's own proxy if there is one, and trusting the owner's CAs.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
  type ServerResponse,
} from 'node:http';
import { BlockList, connect, isIP, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { readText } from '../../os/files.ts';
import { messageOf } from '../../task/problem.ts';
import { type Address, addressOf, entryFor, isLoopback, namesAddress } from './hosts.ts';

type Environment = Record<string, string | undefined>;

export const CA_FILES: string[] = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  'CODEX_CA_CERTIFICATE',
];

/** `public`: only a wildcard allowed it, so it may not turn out to be this machine or its neighbour. */
export type Reach = 'named' | 'public';

export interface Upstream {
  tunnel(to: Address, reach: Reach): Promise<Socket>;
  /** A GET of crewtab's own. */
  get(url: URL, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<IncomingMessage>;
  /** Answers a request with what `url` answers. `headers` replace the request's own. */
  forward(from: IncomingMessage, to: ServerResponse, url: URL, reach: Reach, headers?: OutgoingHttpHeaders): void;
}

const NOT_PUBLIC: BlockList = new BlockList();
for (const range of '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::/127 fc00::/7 fe80::/10'.split(
  ' ',
)) {
  const [network = '', bits] = range.split('/');
  NOT_PUBLIC.addSubnet(network, Number(bits), network.includes(':') ? 'ipv6' : 'ipv4');
}

function requirePublic(address: string): string {
  if (!NOT_PUBLIC.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4')) return address;
  throw new Error(`${address} is not a public address, so network in crewtab.yaml must name its host in full`);
}

export async function dial({ host, port }: Address): Promise<Socket> {
  const socket = connect({ host, port, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
  await once(socket, 'connect');
  return socket;
}

function proxyFor(env: Environment, to: Address, scheme: 'http' | 'https'): URL | null {
  const either = (name: string): string => env[name] || env[name.toUpperCase()] || '';
  const excepted = either('no_proxy')
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''));
  const isExcepted = excepted.some((entry) => namesAddress(entry, to) || namesAddress(`*.${entry}`, to));
  const proxy = either(`${scheme}_proxy`) || either('all_proxy');
  if (proxy === '' || isExcepted || isLoopback(to.host)) return null;
  return new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}

export function credentialsOf({ username, password }: URL): string | null {
  const pair = decodeURIComponent(`${username}:${password}`);
  return pair === ':' ? null : `Basic ${Buffer.from(pair).toString('base64')}`;
}

function signedIn(proxy: URL | null): OutgoingHttpHeaders {
  const credentials = proxy && credentialsOf(proxy);
  return credentials ? { 'proxy-authorization': credentials } : {};
}

/** `ca` is more certificates to trust, as text. They are read here, because Node takes its own only when it starts. */
export function openUpstream(env: Environment, ca: string[]): Upstream {
  // Parsing the certificates takes tens of milliseconds, and an install makes thousands of requests.
  let secureContext: SecureContext | undefined;
  const own = (): string[] => CA_FILES.flatMap((name) => (env[name] && readText(env[name])) || []);

  async function secure(socket: Socket, host: string): Promise<Socket> {
    secureContext ??= createSecureContext({ ca: [...rootCertificates, ...own(), ...ca] });
    const name = isIP(host) ? {} : { servername: host };
    const secured = connectTls({ socket, host, ...name, secureContext });
    await once(secured, 'secureConnect');
    return secured;
  }

  async function reachProxy(proxy: URL, to: Address, reach: Reach): Promise<Socket> {
    if (reach === 'public' && isIP(to.host)) requirePublic(to.host);
    const socket = await dial(addressOf(proxy));
    return proxy.protocol === 'https:' ? secure(socket, addressOf(proxy).host) : socket;
  }

  async function direct({ host, port }: Address, reach: Reach): Promise<Socket> {
    return dial({ host: reach === 'named' ? host : requirePublic((await lookup(host)).address), port });
  }

  async function tunnel(to: Address, reach: Reach): Promise<Socket> {
    const proxy = proxyFor(env, to, 'https');
    if (proxy === null) return direct(to, reach);
    const socket = await reachProxy(proxy, to, reach);
    const headers = { host: entryFor(to), ...signedIn(proxy) };
    const asking = request({ createConnection: () => socket, method: 'CONNECT', path: entryFor(to), headers });
    const [{ statusCode }, , head] = await once(asking.end(), 'connect');
    if (statusCode === 200) {
      socket.unshift(head);
      return socket;
    }
    socket.destroy();
    throw new Error(`the proxy ${proxy.host} answered ${statusCode}`);
  }

  async function open(
    method: string | undefined,
    url: URL,
    reach: Reach,
    asked: OutgoingHttpHeaders,
  ): Promise<ClientRequest> {
    const address = addressOf(url);
    const proxy = url.protocol === 'http:' ? proxyFor(env, address, 'http') : null;
    let socket: Socket;
    if (url.protocol === 'https:') socket = await secure(await tunnel(address, reach), address.host);
    else socket = await (proxy ? reachProxy(proxy, address, reach) : direct(address, reach));
    const headers = { ...asked, ...signedIn(proxy), host: url.host, connection: 'close' };
    const path = proxy ? url.href : url.pathname + url.search;
    return request({ createConnection: () => socket, method, path, headers }).on('error', () => {});
  }

  async function send(...[from, to, url, reach, added]: Parameters<Upstream['forward']>): Promise<void> {
    const { 'proxy-authorization': _, 'proxy-connection': __, ...asked } = from.headers;
    const outgoing = await open(from.method, url, reach, { ...asked, ...added });
    if (to.destroyed) return void outgoing.destroy();
    to.on('close', () => outgoing.destroy());
    from.pipe(outgoing);
    const [reply] = await once(outgoing, 'response');
    to.writeHead(reply.statusCode, reply.rawHeaders).flushHeaders();
    await pipeline(reply, to);
  }

  return {
    tunnel,
    async get(url, headers, signal): Promise<IncomingMessage> {
      const outgoing = await open('GET', url, 'named', headers);
      signal.addEventListener('abort', () => outgoing.destroy());
      return (await once(outgoing.end(), 'response', { signal }))[0];
    },
    forward(from, to, url, reach, headers): void {
      send(from, to, url, reach, headers).catch((error: unknown) => {
        if (to.headersSent) to.destroy();
        else to.writeHead(502).end(`crewtab's proxy could not reach ${url.host}: ${messageOf(error)}\n`);
      });
    },
  };
}
