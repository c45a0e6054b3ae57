import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const TOOLS_BIN = join(PACKAGE_ROOT, 'test/tools/node_modules/.bin');

/** A folder that is removed when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

export function writeFiles(dir: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function git(dir: string, ...args: string[]) {
  const { PATH, GIT_DEFAULT_REF_FORMAT } = process.env;
  const env = { PATH, GIT_DEFAULT_REF_FORMAT, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** A repository on `main` with one commit, whose user is called Owner. */
export function makeRepository(dir: string, files: Record<string, string>) {
  writeFiles(dir, files);
  git(dir, 'init', '-b', 'main');
  git(dir, 'config', 'user.name', 'Owner');
  git(dir, 'config', 'user.email', 'owner@example.com');
  git(dir, 'add', '-A');
  git(dir, 'commit', '-m', 'Start');
  return dir;
}

/** Waits for a condition instead of for a time. */
export async function until<T>(condition: () => T | Promise<T>, what = String(condition)) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(40)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Never happened: ${what}`);
}
