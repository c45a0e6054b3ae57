import { spawnSync } from 'node:child_process';
import { existsSync, statfsSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readText } from './files.ts';

const CGROUPS = [
  { line: /^0::(.*)$/m, mount: '', limit: 'memory.max', used: 'memory.current', cache: /^(?:in)?active_file (\d+)/gm },
  {
    line: /^\d+:memory:(.*)$/m,
    mount: 'memory',
    limit: 'memory.limit_in_bytes',
    used: 'memory.usage_in_bytes',
    cache: /^total_(?:in)?active_file (\d+)/gm,
  },
];

function sumOf(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((sum, match) => sum + Number(match[1]), 0);
}

/** Bytes: the least of what the machine, this process's cgroup and each cgroup above it have left. */
export function linuxMemory(read: (path: string) => string | null): number {
  const left = [sumOf(read('/proc/meminfo') ?? '', /^MemAvailable:\s+(\d+)/gm) * 1024 || freemem()];
  for (const { line, mount, limit, used, cache } of CGROUPS) {
    const names = line.exec(read('/proc/self/cgroup') ?? '')?.[1]?.split('/') ?? [];
    for (let depth = 1; depth <= names.length; depth++) {
      const file = (name: string): string => read(join('/sys/fs/cgroup', mount, ...names.slice(0, depth), name)) ?? '';
      const most = Number.parseInt(file(limit), 10);
      // Usage counts cached files, which the kernel gives up on demand.
      if (most > 0) left.push(most - Number(file(used)) + sumOf(file('memory.stat'), cache));
    }
  }
  return Math.max(0, Math.min(...left));
}

/** macOS keeps few pages free on purpose. This is the percentage that it goes by itself, as `memory_pressure` shows. */
function macMemory(): number {
  const { stdout } = spawnSync('/usr/sbin/sysctl', ['-n', 'kern.memorystatus_level'], { encoding: 'utf8' });
  const percent = Number.parseInt(stdout ?? '', 10);
  return (totalmem() * (Number.isNaN(percent) ? 100 : percent)) / 100;
}

/** What new work could use. The folder need not exist yet. */
export function freeResources(folder: string): { diskMb: number; memoryMb: number } {
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  const { bavail, bsize } = statfsSync(existing);
  const memory = process.platform === 'darwin' ? macMemory() : linuxMemory(readText);
  return { diskMb: Math.floor((bavail * bsize) / 2 ** 20), memoryMb: Math.floor(memory / 2 ** 20) };
}
