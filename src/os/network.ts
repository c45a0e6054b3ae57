// The way out to an API, through a proxy and with a private CA. Node's own fetch ignores HTTPS_PROXY, and reads
// NODE_EXTRA_CA_CERTS only as it starts, which is before the team's .env is read.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Dispatcher } from 'undici';
import { messageOf, Refusal } from '../task/problem.ts';
import type { Variables } from './redact.ts';

export interface Network {
  proxy: string | null;
  noProxy: string;
  /** A file of certificates to trust beside the usual ones. */
  certificates: string | null;
}

export const NETWORK_VARIABLES: string[] = [
  'HTTPS_PROXY',
  'https_proxy',
  'NO_PROXY',
  'no_proxy',
  'NODE_EXTRA_CA_CERTS',
];

export function networkOf(root: string, env: Variables): Network {
  const proxy = env.https_proxy || env.HTTPS_PROXY;
  const file = env.NODE_EXTRA_CA_CERTS;
  return {
    proxy: proxy ? proxy.replace(/^(?!\w+:\/\/)/, 'http://') : null,
    noProxy: env.no_proxy || env.NO_PROXY || '',
    certificates: file ? resolve(root, file.replace(/^~(?=\/)/, homedir())) : null,
  };
}

/** As git reads NO_PROXY: a name covers the names under it. */
export function proxyFor({ proxy, noProxy }: Network, { protocol, hostname, port }: URL): string | null {
  const names = noProxy.toLowerCase().split(/[\s,]+/);
  const covers = (name: string): boolean =>
    name === '*' || [hostname, `${hostname}:${port || 443}`].some((host) => `.${host}`.endsWith(`.${name}`));
  return protocol !== 'https:' || names.some((name) => covers(name.replace(/^\*?\./, ''))) ? null : proxy;
}

function readCertificates(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new Refusal(`NODE_EXTRA_CA_CERTS cannot be read: ${messageOf(error)}`);
  }
}

async function dispatcherFor(network: Network): Promise<Dispatcher> {
  const [{ Agent, Pool, ProxyAgent }, { rootCertificates }] = await Promise.all([import('undici'), import('node:tls')]);
  const tls = network.certificates ? { ca: [...rootCertificates, readCertificates(network.certificates)] } : {};
  // The address may hold a password, so it is not quoted.
  if (network.proxy && !URL.canParse(network.proxy)) throw new Refusal('HTTPS_PROXY is not an address');
  return new Agent({
    factory(origin): Dispatcher {
      const uri = proxyFor(network, new URL(origin));
      return uri ? new ProxyAgent({ uri, requestTls: tls, proxyTls: tls }) : new Pool(origin, { connect: tls });
    },
  });
}

type Answer = Pick<Response, 'ok' | 'status' | 'statusText' | 'url' | 'headers' | 'text' | 'json' | 'arrayBuffer'>;

export function fetchThrough(network: Network): (url: string | URL, init?: RequestInit) => Promise<Answer> {
  if (network.proxy === null && network.certificates === null) return fetch;
  let dispatcher: Promise<Dispatcher> | undefined;
  return async (url, init) => {
    dispatcher ??= dispatcherFor(network);
    const through = await dispatcher;
    // Encoded here, because undici does not take Node's own FormData or Headers.
    const request = new Request(url, init);
    const headers: Record<string, string> = {};
    request.headers.forEach((value, name) => {
      headers[name] = value;
    });
    const body = request.body && new Uint8Array(await request.arrayBuffer());
    const { method, redirect } = request;
    const settings = { method, redirect, headers, body, signal: init?.signal ?? null, dispatcher: through };
    return (await import('undici')).fetch(url, settings);
  };
}
