// Runs programs with an empty environment, and reads the clock and their memory.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A folder to run programs in. `home` is an empty stand-in for the user's. */
export function place(cwd, home) {
  const PATH = [dirname(process.execPath), '/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin'].join(':');
  const env = { PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const run = ([program, ...args], more = {}) => {
    const began = performance.now();
    const result = spawnSync(program, args, { cwd, env: { ...env, ...more }, encoding: 'utf8', maxBuffer: 2 ** 28 });
    const ms = performance.now() - began;
    if (result.status !== 0) throw new Error(`${args.join(' ')} failed in ${cwd}: ${result.error ?? result.stderr}`);
    return { ms, stdout: result.stdout };
  };
  const peakFile = join(home, 'peak');
  return {
    cwd,
    home,
    env,
    run,
    git: (...args) => run(['git', ...args]).stdout.trim(),
    /** The program notes its peak memory as it exits. */
    runWatched(argv) {
      rmSync(peakFile, { force: true });
      // On Linux a process starts with its parent's peak, so a small shell goes between.
      return run(['sh', '-c', '"$@" && :', 'sh', ...argv], { NODE_OPTIONS: `--require "${beside('note-peak.cjs')}"` });
    },
    peakMb: () => Number(readFileSync(peakFile, 'utf8')),
  };
}
