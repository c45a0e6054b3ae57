import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import * as z from 'zod/mini';

/** Serves on a Unix socket. What it returns closes the server and every connection. */
export async function serveOn(path: string, server: Server): Promise<() => void> {
  const open = new Set<Socket>();
  server.on('connection', (socket) => {
    open.add(socket.on('error', () => {}).on('close', () => open.delete(socket)));
  });
  await once(server.listen(path), 'listening');
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = z.object({ port: z.number() }).parse(server.address());
  await once(server.close(), 'close');
  return port;
}
