import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { inProcess } from './runtime.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch } from './scratch.ts';

/** The team that crewtab 0.1.0 stored, with `files` over it, committed and not yet migrated. */
export function formatOneTeam(files: Record<string, string> = {}) {
  const root = join(scratch(), 'team');
  cpSync(join(PACKAGE_ROOT, 'test/fixtures/format-1'), root, { recursive: true });
  makeRepository(root, files);
  const now = () => Date.parse('2026-12-31T12:00:00Z');
  return { root, now, git: (...args: string[]) => git(root, ...args), ...inProcess(root, { now }) };
}
