import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lacks } from '../support/needs.ts';
import { git, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

// NEWER_GIT_BIN names a folder with a newer git than the machine's own.
const PATH = [process.env.NEWER_GIT_BIN ?? [], dirname(process.execPath), process.env.PATH].flat().join(':');
const usage = spawnSync('git', ['init', '-h'], { env: { PATH }, encoding: 'utf8' });
const fault = /ref-format/.test(usage.stdout + usage.stderr) ? null : 'this git is older than 2.45';

test.skipIf(lacks('git with reftable', fault))(
  'a task merges where the team and its project use reftable',
  async () => {
    const env = { PATH, GIT_DEFAULT_REF_FORMAT: 'reftable' };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const team = makeTeam({ env, project: { checks: ['test -f TASK-1.txt'] } });
    for (const repository of [team.root, team.site]) expect(existsSync(join(repository, '.git/reftable'))).toBe(true);

    writeFiles(team.root, { '.git/hooks/pre-commit': '#!/bin/sh\ntest ! -e refuse\n', refuse: '' });
    expect((await team.run('add', 'sage', 'Refused')).stderr).toContain('nothing was changed');
    git(team.root, 'clean', '-f', 'refuse');

    await team.ok('add', 'sage', 'First');
    await team.runUntilIdle();
    expect(await team.json('list', '--all')).toMatchObject([{ title: 'First', status: 'completed' }]);
    expect(git(team.site, 'ls-tree', '--name-only', 'main')).toBe('README.md\nTASK-1.txt');
    expect(git(team.site, 'branch', '--format=%(refname:short)')).toBe('main');
  },
);
