import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { listFolder } from '../os/files.ts';
import { logFolder } from '../store/files/layout.ts';
import { Refusal } from '../task/problem.ts';
import type { Page } from './page-file.ts';

const NONE = ["'none'"];

export function securityHeaders({ scriptHash, styleHash }: Page): MiddlewareHandler {
  const secure = secureHeaders({
    strictTransportSecurity: false,
    xFrameOptions: 'DENY',
    referrerPolicy: 'no-referrer',
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: [scriptHash],
      styleSrc: [styleHash],
      imgSrc: ['data:'],
      mediaSrc: ['data:'],
      connectSrc: ["'self'"],
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
  });
  return (c, next) => {
    c.header('Cache-Control', 'no-store');
    return secure(c, next);
  };
}

/** A web page can point its own name at 127.0.0.1, or post here from its origin. Any port will do, for SSH tunnels. */
export const loopbackOnly: MiddlewareHandler = (c, next) => {
  const host = c.req.header('Host') ?? '';
  const origin = c.req.header('Origin');
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host))
    throw new Refusal('The Host is not this machine', ['Use 127.0.0.1 or localhost.'], 'forbidden');
  if (origin !== undefined && origin !== `http://${host}`)
    throw new Refusal("The Origin is not the dashboard's own", [], 'forbidden');
  return next();
};

/** Checkpoints, reviews and logs are served as they are, so a link among them could hand out any file. */
export function refuseLinksOut(root: string): void {
  const logs = listFolder(join(root, 'logs')).filter((name) => !name.startsWith('.'));
  for (const folder of ['workspace', ...logs.map(logFolder)]) {
    const entries =
      listFolder(join(root, folder)).length > 0 ? readdirSync(join(root, folder), { withFileTypes: true }) : [];
    for (const entry of entries) {
      const path = join(root, folder, entry.name);
      if (!entry.isSymbolicLink() || !/^TASK-.*\.md$|\.log$/.test(entry.name) || !existsSync(path)) continue;
      if (/^(workspace|logs)\//.test(relative(root, realpathSync(path)))) continue;
      throw new Refusal(`${folder}/${entry.name} is a link to a file that is not served`, ['Remove it.'], 'forbidden');
    }
  }
}
