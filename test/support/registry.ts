// An npm registry on loopback, with one package, that wants a token.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { serveHttp } from './network.ts';
import { scratch, writeFiles } from './scratch.ts';

export const REGISTRY_TOKEN = 'made-up-registry-token';

/** `origin` is the address by which clients know it, if that is not its own. */
export async function serveRegistry(name: string, origin?: string) {
  const cwd = scratch();
  const manifest = { name, version: '1.0.0' };
  writeFiles(cwd, {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': "module.exports = 'Hello';",
  });
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd });
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const registry = await serveHttp(({ url, headers }, response) => {
    if (headers.authorization !== `Bearer ${REGISTRY_TOKEN}`) return void response.writeHead(401).end('{}');
    if (url.endsWith('.tgz')) return void response.end(tarball);
    if (decodeURIComponent(url) !== `/${name}`) return void response.writeHead(404).end('{}');
    const dist = { integrity, tarball: `${origin ?? registry.url}/${name}/-/package-1.0.0.tgz` };
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...manifest, dist } } }),
    );
  });
  return registry;
}
