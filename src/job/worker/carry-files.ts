// Plain files, from a folder at one end to a folder at the other.
import { randomBytes } from 'node:crypto';
import { chmodSync, createReadStream, createWriteStream, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { hashFile } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { Refusal } from '../../task/problem.ts';
import { entryAt } from '../checkout/find-work.ts';
import { type OfferedFile, staysInside } from './methods.ts';
import type { Parcels } from './parcels.ts';

/** Links are left out. */
export function offerFiles(parcels: Parcels, folder: string, paths: string[]): OfferedFile[] {
  return paths
    .filter((path) => staysInside(path) && entryAt(folder, path)?.isFile())
    .map((path) => ({
      path,
      hash: hashFile(join(folder, path)) ?? '',
      isProgram: (lstatSync(join(folder, path)).mode & 0o100) !== 0,
      parcel: parcels.offer(() => createReadStream(join(folder, path))),
    }));
}

/** The file appears whole or not at all. */
export async function saveAs(path: string, bytes: AsyncIterable<Buffer>): Promise<void> {
  const draft = join(dirname(path), `.${randomBytes(8).toString('hex')}.crewtab-draft`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    await pipeline(bytes, createWriteStream(draft));
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Fetches those that differ. Of the `earlier` paths, those that are no longer offered are deleted. */
export async function takeFiles(
  parcels: Parcels,
  folder: string,
  files: OfferedFile[],
  earlier: string[] = [],
): Promise<void> {
  const placeOf = (path: string): string => {
    const place = join(realPath(folder), path);
    if (realPath(dirname(place)) !== dirname(place)) throw new Refusal(`${path} lies behind a link in ${folder}`);
    return place;
  };
  const kept = new Set(files.map(({ path }) => path));
  for (const path of earlier.filter((each) => !kept.has(each))) rmSync(placeOf(path), { force: true });
  for (const { path, hash, isProgram, parcel } of files) {
    const [place, present] = [placeOf(path), entryAt(folder, path)];
    if (present?.isDirectory()) rmSync(place, { recursive: true });
    if (!present?.isFile() || hashFile(place) !== hash) await saveAs(place, parcels.read(parcel));
    chmodSync(place, isProgram ? 0o755 : 0o644);
  }
}
