import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LARGEST_ATTACHMENT, readAttachmentPath } from '../../task/attachments.ts';

/** Null if it is gone, or is no attachment: a typed path or a link could lead to any file. */
export function readAttachment(root: string, path: string): Buffer | null {
  if (readAttachmentPath(path) === null) return null;
  const file = join(realpathSync(root), path);
  const stats = statSync(file, { throwIfNoEntry: false });
  const isPlain = stats?.isFile() && stats.size <= LARGEST_ATTACHMENT && realpathSync(file) === file;
  return isPlain ? readFileSync(file) : null;
}
