import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { gateTeam } from '../engine/gate/scenes.ts';
import { startGitHub, TOKEN } from '../support/github.ts';
import { lacks } from '../support/needs.ts';
import { behindProxy } from '../support/proxy.ts';
import { git } from '../support/scratch.ts';

test.skipIf(lacks('openssl', spawnSync('openssl', ['version']).error?.message ?? null))(
  "sync and a project's upstream go through the proxy in .env, and trust its CA",
  async () => {
    const hub = await startGitHub();
    const { url, proxy, ca, tunnels } = await behindProxy(hub.url);
    const team = gateTeam({ project: { push: true }, settings: { review: 'none', sync: false } });
    team.write({ '.env': `HTTPS_PROXY=${proxy}\nNODE_EXTRA_CA_CERTS=${ca}\n` });
    git(team.site, 'push', hub.bare, 'main');
    for (const [folder, branch] of [
      [team.root, 'team'],
      [team.site, 'main'],
    ]) {
      git(folder, 'remote', 'add', 'origin', `${url.replace('//', `//x-access-token:${TOKEN}@`)}/site.git`);
      git(folder, 'config', 'branch.main.remote', 'origin');
      git(folder, 'config', 'branch.main.merge', `refs/heads/${branch}`);
    }
    await team.ok('sync');
    expect(git(hub.bare, 'rev-parse', 'team')).toBe(team.head());
    expect(tunnels.splice(0)).not.toEqual([]);
    await team.add('sage', 'Code');
    await team.beat();
    expect(team.onMain(hub.bare)).toContain('TASK-1.txt');
    expect(tunnels).not.toEqual([]);
  },
);
