import { describe, expect, test } from 'vitest';
import { CLIS } from '../job/runners/harness.ts';
import { inTurn } from '../support/scripted-api.ts';
import { makeTeam } from '../support/team.ts';

const DONE = { name: 'mcp__crewtab__done', input: { id: 'TASK-1', summary: 'Wrote it' } };

describe.each(CLIS)('$runner', (cli) => {
  /** The agent makes these calls, and the owner runs `meanwhile` while the model thinks of the first. */
  async function steer(calls, meanwhile: string[][]) {
    const api = await cli.serve(async (request) => {
      if (request.turn === 0) for (const args of meanwhile) await team.ok(...args);
      return inTurn(...calls)(request);
    });
    const settings = { runner: cli.runner, auth: 'api-key', models: { work: cli.model } };
    const team = makeTeam({ settings, env: api.env, files: { 'queues/sage/TASK_QUEUE.md': '## TASK-1: Write it\n' } });
    await team.ok('dispatch', 'sage');
    await team.quiet();
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1 });
    expect(await team.json('inbox', 'sage')).toEqual([]);
    return api.requests;
  }

  const WORDS = [
    ['edit', 'TASK-1', '--criterion', 'It is in French'],
    ['comment', 'TASK-1', 'Link the changelog'],
    ['tell', 'sage', 'No emoji'],
  ];
  const ALL = /It is in French.*Link the changelog.*No emoji/s;

  test('done is refused once with what the agent has not read', async () => {
    const { results } = (await steer([DONE, DONE], WORDS)).at(-1);
    expect(results).toEqual([expect.stringMatching(ALL), expect.stringContaining('in-review')]);
  });
});
