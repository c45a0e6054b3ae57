import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksSandbox } from '../support/needs.ts';
import { git } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { makeTeam } from '../support/team.ts';
import { lacksRedis, startRedis, startWorker } from '../support/workers.ts';

const [TOKEN, PASSWORD] = ['k3Jx9-made-up-Zq81mP0w', 'm4de-up-8Hq2-database'];

test.skipIf(lacksRedis() || lacksSandbox())(
  'a task goes through a worker, with the real Claude Code',
  async () => {
    let atCheckpoint = '';
    const api = await scriptedMessagesApi(async (request) => {
      if (request.turn === 0) await team.ok('comment', 'TASK-1', 'Link the changelog');
      if (request.turn === 3) atCheckpoint = git(team.site, 'show', 'crewtab/TASK-1:a.txt');
      return inTurn(
        { name: 'Write', input: { file_path: 'a.txt', content: 'From afar\n' } },
        { name: 'Bash', input: { command: `echo "$NPM_TOKEN"; cat .env.test; ls ${team.root} # ${TOKEN}` } },
        { name: 'mcp__crewtab__checkpoint', input: { id: 'TASK-1', done: `Connected with ${PASSWORD}` } },
        { name: 'mcp__crewtab__done', input: { id: 'TASK-1', summary: 'Wrote it' } },
      )(request);
    });
    const redis = await startRedis();
    const team = makeTeam({
      settings: { runner: 'claude-code', auth: 'api-key', models: { work: 'claude-opus-4-5' }, sandbox: undefined },
      roles: { sage: { env: ['NPM_TOKEN'] } },
      project: {
        runs_on: 'big',
        copy: ['.env.test'],
        // Only the worker has that file.
        checks: ['test -f a.txt && test -f .env.test'],
        files: { 'CLAUDE.md': 'Spell it the British way.\n', '.gitignore': '.env.test\n' },
      },
      files: { 'queues/sage/TASK_QUEUE.md': '## TASK-1: Write it\n' },
      env: redis.env,
    });
    const traffic = await redis.watch();
    const files = { '.env': `NPM_TOKEN=${TOKEN}\n`, 'copy/site/.env.test': `DB_PASSWORD=${PASSWORD}\n` };
    await startWorker(team, 'one', { env: api.env, files });

    await team.ok('dispatch', 'sage');
    await team.quiet();

    const [log] = await team.json('logs', 'TASK-1');
    expect(await team.task('TASK-1'), JSON.stringify(log)).toMatchObject({ status: 'completed', attempts: 1 });
    expect(git(team.site, 'show', 'main:a.txt')).toBe('From afar');
    expect(atCheckpoint).toBe('From afar');
    expect(existsSync(join(team.root, '.crewtab/worktrees/site'))).toBe(false);
    expect(api.requests[0].system).toContain('Spell it the British way');
    expect(JSON.stringify(api.requests[1].messages)).toContain('Link the changelog');
    expect(api.requests[2].results.at(-1)).toMatch(new RegExp(`${TOKEN}.*${PASSWORD}.*No such file`, 's'));
    expect(JSON.stringify(log)).toMatch(/On the worker.*cat \.env\.test/s);
    expect((await team.json('status')).spending.usd).toBeGreaterThan(0);

    expect(traffic()).toContain('Connected with [redacted]');
    for (const secret of [TOKEN, PASSWORD, api.env.ANTHROPIC_API_KEY]) expect(traffic()).not.toContain(secret);
  },
  120_000,
);
