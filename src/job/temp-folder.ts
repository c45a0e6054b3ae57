// A call's TMPDIR. It is named on record, so that it goes even if the supervisor is killed.
import { mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readText } from '../os/files.ts';
import { removeFolder } from '../os/folders.ts';

const recordIn = (dir: string): string => join(dir, 'temp-folder');

export function makeTempFolder(dir: string): string {
  const temp = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-')));
  writeFileSync(recordIn(dir), temp);
  return temp;
}

export async function removeTempFolder(dir: string): Promise<void> {
  const temp = readText(recordIn(dir)) ?? '';
  // What cannot be removed is left to the system.
  if (/\/crewtab-\w{6}$/.test(temp)) await removeFolder(temp).catch(() => {});
}
