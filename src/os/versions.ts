import { git } from './git.ts';

/** The first that merges without a checkout. */
export const OLDEST_GIT: string = '2.38';

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

export async function gitVersion(): Promise<string> {
  return /\d+(\.\d+)+/.exec(await git('/', ['version']))?.[0] ?? '0';
}
