import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** With no link in it, as git and the sandboxes record a path. It need not exist. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

export async function removeFolder(dir: string): Promise<void> {
  const remove = (): Promise<void> => rm(dir, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    // Some build tools make their folders read-only.
    spawnSync('chmod', ['-R', 'u+rwX', dir]);
    return remove();
  });
}
