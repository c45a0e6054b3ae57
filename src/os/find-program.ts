import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Where `env`'s PATH has this program, or null. An absolute name stands for itself. */
export function findProgram(name: string, env: Record<string, string>): string | null {
  const folders = (env.PATH ?? '/usr/bin:/bin').split(':');
  return folders.map((folder) => resolve(folder, name)).find(isProgram) ?? null;
}
