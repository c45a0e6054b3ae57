import { execFileSync } from 'node:child_process';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freeResources, linuxMemory } from '../../src/os/resources.ts';
import { scratch } from '../support/scratch.ts';

test('free disk agrees with df, for a folder that is yet to be made', () => {
  const dir = scratch();
  const { diskMb, memoryMb } = freeResources(join(dir, 'not/yet'));
  const df = Number(execFileSync('df', ['-Pk', dir], { encoding: 'utf8' }).split('\n')[1].split(/\s+/)[3]) / 1024;
  expect(diskMb / df).toBeCloseTo(1, 1);
  expect(memoryMb).toBeGreaterThan(0);
  expect(memoryMb).toBeLessThanOrEqual(totalmem() / 2 ** 20);
});

test.each([
  [
    'the machine has, when there is no limit',
    { '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/memory.max': 'max\n' },
    10_240,
  ],
  [
    'a cgroup above ours has, with its cached files',
    {
      '/proc/self/cgroup': '0::/a/b\n',
      '/sys/fs/cgroup/a/b/memory.max': 'max\n',
      '/sys/fs/cgroup/a/memory.max': '1000\n',
      '/sys/fs/cgroup/a/memory.current': '900\n',
      '/sys/fs/cgroup/a/memory.stat': 'anon 600\nfile 300\ninactive_file 200\nactive_file 50\n',
    },
    350,
  ],
  [
    'a container on the first cgroup version has',
    {
      '/proc/self/cgroup': '5:cpu:/x\n4:memory:/docker/abc\n',
      '/sys/fs/cgroup/memory/memory.limit_in_bytes': '1000\n',
      '/sys/fs/cgroup/memory/memory.usage_in_bytes': '900\n',
      '/sys/fs/cgroup/memory/memory.stat': 'inactive_file 5\ntotal_inactive_file 20\n',
    },
    120,
  ],
])('available memory is what %s', (_, files, bytes) => {
  const all = { '/proc/meminfo': 'MemFree: 1 kB\nMemAvailable:   10 kB\n', ...files };
  expect(linuxMemory((path) => all[path] ?? null)).toBe(bytes);
});
