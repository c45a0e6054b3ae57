import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { follow, push, upstreamOf } from '../../src/forge/upstream.ts';
import { routeFrom } from '../../src/os/git-route.ts';
import { lacks } from '../support/needs.ts';
import { git, makeRepository, scratch } from '../support/scratch.ts';
import { commitFiles } from './site.ts';

test.skipIf(lacks('Git LFS', spawnSync('git-lfs', ['version']).error?.message ?? null))(
  'a push takes its LFS files along, and a clone from before LFS gets them when it follows',
  async () => {
    const root = scratch();
    const [path, origin] = [makeRepository(join(root, 'site'), { a: '' }), join(root, 'origin.git')];
    git(root, 'init', '--bare', origin);
    git(path, 'remote', 'add', 'origin', `file://${origin}`);
    git(path, 'push', '-u', 'origin', 'main');
    const earlier = { name: 'site', path: join(root, 'earlier'), branch: 'main' };
    git(root, 'clone', '-b', 'main', `file://${origin}`, earlier.path);
    git(earlier.path, 'switch', '-c', 'side');
    git(path, 'lfs', 'install', '--local');
    const commit = commitFiles(path, { '.gitattributes': '*.bin filter=lfs -text\n', 'film.bin': 'frames' });
    const project = { name: 'site', path, branch: 'main' };
    expect(await push(project, await upstreamOf(project), routeFrom(root, {}))).toBeNull();
    expect(await follow(earlier, await upstreamOf(earlier), routeFrom(root, {}))).toEqual({ kind: 'level' });
    for (const folder of [origin, join(earlier.path, '.git')]) {
      const stored = readdirSync(join(folder, 'lfs/objects'), { recursive: true, withFileTypes: true });
      expect([git(folder, 'rev-parse', 'main'), stored.filter((entry) => entry.isFile()).length]).toEqual([commit, 1]);
    }
  },
);
