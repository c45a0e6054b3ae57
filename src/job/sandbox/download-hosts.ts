// A registry's index often keeps its files on another host. The index itself is asked which, and never by a job's words.
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { addressOf, entryFor, isLoopback } from './hosts.ts';
import { type Registries, tokenFor } from './registries.ts';
import type { Upstream } from './upstream.ts';

const WAIT_MS: number = 20_000;
const MOST_REDIRECTS: number = 5;
/** A file in a page of pip's index, and the downloads in Cargo's config.json. */
const FILE_LINK: RegExp = /href="([^"]+\.(?:whl|tar\.gz)(?:[#?][^"]*)?)"|"dl"\s*:\s*"([^"{]+)/;

/** The entries for where the registries' pointers lead. An index that cannot be read leads nowhere. */
export async function downloadHosts(registries: Registries, upstream: Upstream): Promise<string[]> {
  const signal = AbortSignal.timeout(WAIT_MS);
  const hosts = new Set<string>();

  async function visit(url: URL, redirects: number = MOST_REDIRECTS): Promise<[URL, IncomingMessage]> {
    const address = addressOf(url);
    if (isLoopback(address.host) && !registries.urls.includes(url.origin)) throw new Error('It points to this machine');
    hosts.add(entryFor(address));
    const authorization = tokenFor(registries, url);
    const headers = {
      'user-agent': 'crewtab',
      accept: 'text/html, */*;q=0.1',
      ...(authorization && { authorization }),
    };
    const reply = await upstream.get(url, headers, signal);
    if (!reply.headers.location || redirects === 0) return [url, reply];
    reply.destroy();
    return visit(new URL(reply.headers.location, url), redirects - 1);
  }

  async function follow(pointer: string): Promise<void> {
    const [url, page] = await visit(new URL(pointer));
    const [, file, downloads] = FILE_LINK.exec(await text(page)) ?? [];
    const link = file ?? downloads;
    if (link !== undefined) (await visit(new URL(link, url)))[1].destroy();
  }

  await Promise.allSettled(registries.pointers.map(follow));
  return [...hosts];
}
