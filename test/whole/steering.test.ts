import { describe, expect, test } from 'vitest';
import { CLIS } from '../job/runners/harness.ts';
import { lacksSandbox } from '../support/needs.ts';
import { inTurn } from '../support/scripted-api.ts';
import { makeTeam } from '../support/team.ts';

const DONE = { name: 'mcp__crewtab__done', input: { id: 'TASK-1', summary: 'Wrote it' } };

describe.each(CLIS)('$runner', (cli) => {
  /** The agent makes these calls, and the owner runs `meanwhile` while the model thinks of the first. */
  async function steer(calls, meanwhile: string[][], more = {}) {
    const api = await cli.serve(async (request) => {
      if (request.turn === 0) for (const args of meanwhile) await team.ok(...args);
      return inTurn(...calls)(request);
    });
    const settings = { runner: cli.runner, auth: 'api-key', models: { work: cli.model }, ...more };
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

  test.skipIf(lacksSandbox())('a comment, an edit and a tell come once, with the next tool call', async () => {
    const requests = await steer([cli.shell('true'), cli.shell('true'), DONE], WORDS, { sandbox: undefined });
    const sent = requests.map(({ messages }) => JSON.stringify(messages));
    expect(sent[0]).not.toContain('No emoji');
    expect(sent[1]).toMatch(ALL);
    expect(sent.at(-1).match(/No emoji/g)).toHaveLength(1);
    expect(requests.at(-1).results.at(-1)).toContain('in-review');
  });

  test('what is too long for a notice is pointed at, and comes whole with the refusal of done', async () => {
    const long = `${'Mind this. '.repeat(1000)}The end`;
    const requests = await steer([cli.write('a.txt'), DONE, DONE], [['tell', 'sage', long]]);
    expect(JSON.stringify(requests[1].messages)).toContain('inbox sage');
    expect(requests.at(-1).results[1]).toMatch(/Mind this.*The end/s);
  });

  test('done is refused once with what the agent has not read', async () => {
    const { results } = (await steer([DONE, DONE], WORDS)).at(-1);
    expect(results).toEqual([expect.stringMatching(ALL), expect.stringContaining('in-review')]);
  });
});
