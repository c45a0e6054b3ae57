import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../os/files.ts';
import { CACHE } from './layout.ts';

/** The bundler fills this in with a hash of the code, so a newer parser never trusts an older one's results. */
declare const CREWTAB_BUILD: string | undefined;
const BUILD: string = typeof CREWTAB_BUILD === 'string' ? CREWTAB_BUILD : 'source';

export function hashOf(content: string | Buffer): string {
  return hash('sha1', content);
}

const fileFor = (root: string, name: string): string => join(root, CACHE, `${encodeURIComponent(name)}.json`);

/** The value last stored under this name, if it was made from the same content. */
export function readCache<T>(root: string, name: string, key: string): T | null {
  try {
    const text = readFileSync(fileFor(root, name), 'utf8');
    const head = `${BUILD} ${key}\n`;
    return text.startsWith(head) ? JSON.parse(text.slice(head.length)) : null;
  } catch {
    // A cache that is missing or damaged is made again.
    return null;
  }
}

export function writeCache(root: string, name: string, key: string, value: unknown): void {
  try {
    writeAtomically(fileFor(root, name), `${BUILD} ${key}\n${JSON.stringify(value)}`);
  } catch {
    // Reads still work on a full or read-only disk.
  }
}
