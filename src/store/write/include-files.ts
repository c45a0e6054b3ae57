import { join } from 'node:path';
import { writeAtomically } from '../../os/files.ts';
import type { Transaction } from './transaction.ts';

/** For files that need not be text. Each path must name its content, since nothing undoes the write. */
export function includeFiles(tx: Transaction, files: Map<string, Buffer>): void {
  for (const [path, bytes] of files) writeAtomically(join(tx.team.root, path), bytes);
  tx.include([...files.keys()]);
}
