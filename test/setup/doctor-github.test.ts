import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { accessFrom } from '../../src/forge/github/access.ts';
import { checkGitHub } from '../../src/forge/github/check.ts';
import { readHolds } from '../../src/rules/holds/holds.ts';
import { onGitHub } from '../engine/gate/github/scene.ts';
import { TOKEN } from '../support/github.ts';
import { git, writeFiles } from '../support/scratch.ts';

test("doctor names what is wrong with the token, the repository and git's way there under cron", async () => {
  const { hub, team } = await onGitHub({}, {});
  const faults = async (env = {}, changes = {}) => {
    const cronEnv = { PATH: process.env.PATH, HOME: team.out, GITHUB_TOKEN: TOKEN, ...env };
    const github = {
      ...hub.settings,
      remote: 'origin',
      base: 'main',
      merge_method: 'merge',
      ignore_jobs: [],
      ...changes,
    };
    const probes = await checkGitHub({ path: team.site, github, access: accessFrom(team.root, cronEnv) }, cronEnv);
    return probes.find(({ ok }) => !ok)?.detail ?? null;
  };
  expect(await faults()).toBe(null);
  expect(await faults({ GITHUB_TOKEN: '' })).toBe('GITHUB_TOKEN is not set to a token');
  expect(await faults({ GITHUB_TOKEN: 'wrong' })).toBe('GitHub answered 401: Bad credentials');
  expect(await faults({}, { repo: 'acme/other' })).toBe('The token cannot see the repository acme/other');
  expect(await faults({}, { base: 'trunk' })).toBe('The token cannot see the branch trunk');
  expect(await faults({}, { remote: 'upstream' })).toBe('Its repository has no remote "upstream"');
  // A fork that is level with the repository answers git just as that does.
  git(team.site, 'config', 'remote.origin.pushurl', `${hub.url}/dev/site.git`);
  expect(await faults()).toBe('origin leads to dev/site, and not to acme/site');
  git(team.site, 'config', '--unset', 'remote.origin.pushurl');

  // An ssh that works only with an agent, which this shell has.
  writeFiles(team.out, {
    ssh: '#!/bin/sh\n[ -n "$SSH_AUTH_SOCK" ] || { echo Permission denied >&2; exit 255; }\nshift $(($# - 1)); exec sh -c "$1"\n',
  });
  chmodSync(join(team.out, 'ssh'), 0o755);
  git(team.site, 'config', 'core.sshCommand', join(team.out, 'ssh'));
  git(team.site, 'remote', 'set-url', 'origin', `git@localhost:${hub.bare}`);
  const agent = join(team.out, 'no-agent');
  vi.stubEnv('SSH_AUTH_SOCK', agent);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await faults()).toContain('Under cron, git cannot fetch from origin: Permission denied');
  expect(await faults({ SSH_AUTH_SOCK: agent })).toBe(null);
  hub.rules = [{ type: 'pull_request', parameters: { allowed_merge_methods: ['squash'] } }];
  expect(await faults()).toBe('The rules of main do not allow the method "merge"');
  hub.protection.signatures = true;
  expect(await faults()).toBe('main requires signed commits, and git signs none here');
});

test('a fetch that fails is among what holds work up, until one works', async () => {
  const { hub, team } = await onGitHub({}, { work: 'crewtab block "$CREWTAB_TASK" --reason Later' });
  const held = async () => (await readHolds(team.root, Date.now())).holds.map(({ key }) => key);
  git(team.site, 'remote', 'set-url', 'origin', join(team.out, 'gone'));
  await team.add('sage', 'Code');
  await team.beat();
  expect(await held()).toContain('unfetched (site)');
  git(team.site, 'remote', 'set-url', 'origin', hub.bare);
  await team.beat();
  expect(await held()).not.toContain('unfetched (site)');
});
