// Servers on loopback that stand for the network: any host, and an owner's proxy with a private CA.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

export async function serveHttp(listener: RequestListener) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    listener(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as { port: number };
  return { server, port, url: `http://127.0.0.1:${port}`, requests };
}

function privateCa(hosts: string[]) {
  const cwd = scratch();
  const make = (name: string, more: string) => {
    const key = `-nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout ${name}.key -out ${name}.pem`;
    execFileSync('openssl', `req -x509 -subj /CN=${name} ${key} ${more}`.trim().split(' '), { cwd, stdio: 'ignore' });
  };
  make('ca', '');
  const names = ['unused.test', ...hosts].map((host) => `DNS:${host}`).join(',');
  make('host', `-CA ca.pem -CAkey ca.key -addext subjectAltName=${names} -addext basicConstraints=CA:FALSE`);
  return {
    ca: join(cwd, 'ca.pem'),
    key: readFileSync(join(cwd, 'host.key')),
    cert: readFileSync(join(cwd, 'host.pem')),
  };
}

/** It wants a password, serves https for these hosts from the loopback URLs that they map to, and goes nowhere else. */
export async function ownersProxy(hosts: Record<string, string>) {
  const { ca, ...identity } = privateCa(Object.keys(hosts));
  const asked: string[] = [];
  const { server, port } = await serveHttp((request, response) => {
    asked.push(request.url);
    response.end(`plain ${request.url}`);
  });
  server.on('connect', (request, client) => {
    asked.push(request.url);
    const target = hosts[request.url.replace(/:443$/, '')];
    const isSignedIn = request.headers['proxy-authorization'] === `Basic ${btoa('owner:proxy-secret')}`;
    client.on('error', () => {});
    if (!target || !isSignedIn) return void client.end('HTTP/1.1 407 No\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const [near, far] = [
      new TLSSocket(client, { isServer: true, ...identity }),
      connect(Number(new URL(target).port), '127.0.0.1'),
    ];
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  const url = `http://owner:proxy-secret@127.0.0.1:${port}`;
  return { asked, env: { HTTPS_PROXY: url, HTTP_PROXY: url, NODE_EXTRA_CA_CERTS: ca, SSL_CERT_FILE: ca } };
}
