// A company's network on loopback: a proxy, and a server whose certificate is from a private CA.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

function joinTo(port: number, socket) {
  const onward = connect(port, '127.0.0.1');
  for (const end of [socket, onward]) end.on('error', () => {});
  socket.pipe(onward).pipe(socket);
}

/** `url` serves what `plain` does. `tunnels` lists what the proxy was asked for, with its password. */
export async function behindProxy(plain: string) {
  const folder = scratch();
  const [key, cert] = ['key.pem', 'ca.pem'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=DNS:localhost'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const secrets = { key: readFileSync(key), cert: readFileSync(cert) };
  const secure = await listen(createTlsServer(secrets, (socket) => joinTo(Number(new URL(plain).port), socket)));
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    tunnels.push(`${url} ${atob(headers['proxy-authorization']?.split(' ')[1] ?? '')}`.trim());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    joinTo(secure, socket);
  });
  return { url: `https://localhost:${secure}`, proxy: `127.0.0.1:${await listen(proxy)}`, ca: cert, tunnels };
}
