import { git } from './git.ts';
import { shortMemory } from './short-memory.ts';

/** The first that merges without a checkout. */
export const OLDEST_GIT: string = '2.38';

export function isOlder(version: string, than: string): boolean {
  const padded = (text: string): string => text.replace(/\d+/g, (part) => part.padStart(12, '0'));
  return padded(version) < padded(than);
}

const recall = shortMemory<Promise<string>>();

export async function gitVersion(): Promise<string> {
  return /\d+(\.\d+)+/.exec(await recall([process.env.PATH], () => git('/', ['version'])))?.[0] ?? '0';
}
