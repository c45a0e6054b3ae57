import { expect, test } from 'vitest';
import { gemini, opencode } from '../job/runners/harness.ts';
import { lacksSandbox } from '../support/needs.ts';
import { makeTeam } from '../support/team.ts';

const DONE = { name: 'mcp__crewtab__done', input: { id: 'TASK-1', summary: 'Wrote it' } };

test.skipIf(lacksSandbox()).each([gemini, opencode])(
  '$runner is steered, is asked once to report, and has its cost recorded as unknown',
  async (cli) => {
    const api = await cli.serve(async ({ turn, prompt, results }) => {
      if (turn === 0) await team.ok('tell', 'sage', 'No emoji');
      if (turn < 2) return { calls: [cli.shell('echo Written > a.md')] };
      const owes = prompt.includes('stopping without a report') && !results.join().includes('in-review');
      return owes ? { calls: [DONE] } : { text: 'Finished.' };
    });
    const settings = { runner: cli.runner, auth: 'api-key', models: { work: cli.model }, sandbox: undefined };
    const team = makeTeam({ settings, env: api.env, files: { 'queues/sage/TASK_QUEUE.md': '## TASK-1: Write it\n' } });
    await team.ok('dispatch', 'sage');
    await team.quiet();
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1 });
    expect(api.requests.map(({ prompt }) => prompt.split('No emoji').length - 1)).toEqual([0, 1, 1, 1, 1]);
    expect(await team.ok('stats')).toContain('unknown');
  },
);
