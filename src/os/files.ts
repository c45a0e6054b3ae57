import { createHash } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** Null if there is no such file. A BOM stays in the text, so that a write keeps it. */
export function readText(path: string): string | null {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

const piece: Buffer = Buffer.allocUnsafeSlow(2 ** 18);

/** The SHA-1 of a file, which is never in memory as a whole. Null if there is no such file. */
export function hashFile(path: string): string | null {
  let fd: number;
  try {
    fd = openSync(path, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
  try {
    const hash = createHash('sha1');
    for (let size = readSync(fd, piece); size > 0; size = readSync(fd, piece)) hash.update(piece.subarray(0, size));
    return hash.digest('hex');
  } finally {
    closeSync(fd);
  }
}

/** Sorted, and empty if there is no such folder. */
export function listFolder(path: string): string[] {
  try {
    return readdirSync(path).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** Readers see the old text or the new, never a part. The file keeps its mode, and a link stays a link. */
export function writeAtomically(
  path: string,
  text: string | Uint8Array,
  options: { durable?: boolean; mode?: number } = {},
): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const draft = join(dirname(target), `.${basename(target)}.${process.pid}.crewtab-draft`);
  mkdirSync(dirname(target), { recursive: true });
  const fd = openSync(draft, 'w', options.mode);
  try {
    if (exists) fchmodSync(fd, statSync(target).mode);
    writeFileSync(fd, text);
    if (options.durable) fsyncSync(fd);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}
