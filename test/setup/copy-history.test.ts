import { expect, test } from 'vitest';
import { copyHistory } from '../../src/setup/migrate/copy-history.ts';
import { locateRepository } from '../../src/store/git/repository.ts';
import { git, makeRepository, scratch, writeFiles } from '../support/scratch.ts';

test.each(['sha1', 'sha256'])('in %s, merges, deletions, odd names and messages keep their meaning', async (hash) => {
  const [code, to] = [scratch(), scratch()];
  git(code, 'init', '-b', 'main', `--object-format=${hash}`);
  makeRepository(code, { 'a.js': '' });
  const commit = (message, files) => {
    writeFiles(code, files);
    git(code, 'add', '-A');
    git(code, 'commit', '-m', message, '--author', 'Zoë <zoe@example.com>', '--date', '2020-01-02T03:04:05+05:30');
  };
  git(code, 'switch', '-c', 'team');
  commit('Begin\n\ndata 3\nreset refs/heads/main\n✓', { 'queues/a "b"\\é.md': '1\n', 'queues/x': '#!/bin/sh\n' });
  git(code, 'switch', 'main');
  commit('Code', { 'b.js': '' });
  git(code, 'merge', 'team', '-m', 'Take the team');
  git(code, 'rm', 'queues/x');
  commit('Here', { 'queues/x/y.md': '2\n', 'c.js': '' });
  git(code, 'switch', 'team');
  commit('There', { 'queues/z.md': '3\n' });
  git(code, 'switch', 'main');
  git(code, 'merge', 'team', '-m', 'Join');

  const ids = await copyHistory(await locateRepository(code), ['queues'], to);
  const facts = (dir, id) => [
    git(dir, 'log', '-1', '--format=%an %ae %ai %cn %ci %B', id),
    git(dir, 'ls-tree', '-r', id, 'queues'),
  ];
  expect(ids.size).toBe(5);
  for (const [old, copy] of ids) expect(facts(to, copy)).toEqual(facts(code, old));
  expect(git(to, 'rev-list', '--count', 'HEAD')).toBe('5');
  expect(git(to, 'log', '--merges', '--format=%s')).toContain('Join');
  expect(git(to, 'rev-list', '--objects', '--all')).not.toContain('.js');
});
