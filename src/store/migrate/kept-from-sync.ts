import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../team/settings.ts';

const SIGNS_OF_CODE: string[] = 'src lib app package.json pyproject.toml Cargo.toml go.mod Gemfile pom.xml'.split(' ');

/** Format 1 did not push a repository that seemed to hold code, unless asked. Its migration writes `sync: false`. */
export function keptFromSync(root: string, { format, sync }: Settings): boolean {
  if (format !== undefined || sync !== undefined) return false;
  return !existsSync(join(root, '.git')) || SIGNS_OF_CODE.some((name) => existsSync(join(root, name)));
}
