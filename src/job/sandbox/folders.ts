// A job's own folders. The temporary one is named on record, so that it goes even if the supervisor is killed.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readText } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';

/** The part of a job's private folder that it can read. */
export const givenIn = (dir: string): string => join(dir, 'given');
/** Its copies of the project's skills and instructions. */
export const guideIn = (dir: string): string => join(givenIn(dir), 'guide');
/** The part of its temporary folder that it can write. */
export const tempIn = (temp: string): string => join(temp, 'tmp');

const recordIn = (dir: string): string => join(dir, 'temp-folder');

export function makeTempFolder(dir: string): string {
  const temp = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-')));
  writeFileSync(recordIn(dir), temp);
  mkdirSync(tempIn(temp));
  return temp;
}

export async function removeTempFolder(dir: string): Promise<void> {
  const temp = readText(recordIn(dir)) ?? '';
  // What cannot be removed is left to the system.
  if (/\/crewtab-\w{6}$/.test(temp)) await removeFolder(temp).catch(() => {});
}
