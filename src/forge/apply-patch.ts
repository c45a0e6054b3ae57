import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from './project-git.ts';

/** The tree that a patch makes of another. No checkout is touched. */
export async function patchedTree(git: Git, tree: string, patch: Buffer): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'crewtab-patch-'));
  try {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await writeFile(join(folder, 'patch'), patch);
    await git.run(['read-tree', '--no-sparse-checkout', tree], { env });
    await git.run(['apply', '--cached', '--whitespace=nowarn', join(folder, 'patch')], { env });
    return await git.run(['write-tree'], { env });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
