import { expect, test } from 'vitest';
import { gemini, opencode } from '../job/runners/harness.ts';
import { lacksSandbox } from '../support/needs.ts';
import { inTurn } from '../support/scripted-api.ts';
import { makeTeam } from '../support/team.ts';

const DONE = { name: 'mcp__crewtab__done', input: { id: 'TASK-1', summary: 'Wrote it' } };
const PROPOSE = { name: 'mcp__crewtab__propose', input: { id: 'TASK-2', plan: '## STEP-1: More\n\n- Agent: kai\n' } };

test.skipIf(lacksSandbox()).each([gemini, opencode])(
  '$runner is steered, is asked once to report, and plans, with its own model and at an unknown cost',
  async (cli) => {
    const api = await cli.serve(async (request) => {
      const { system, turn, prompt, results } = request;
      if (system.includes('to plan one goal')) return inTurn(PROPOSE)(request);
      if (turn === 0) await team.ok('tell', 'sage', 'No emoji');
      if (turn < 2) return { calls: [cli.shell('echo Written > a.md')] };
      const owes = prompt.includes('stopping without a report') && !results.join().includes('in-review');
      return owes ? { calls: [DONE] } : { text: 'Finished.' };
    });
    const settings = { runner: cli.runner, auth: 'api-key', sandbox: undefined };
    const team = makeTeam({ settings, env: api.env, files: { 'queues/sage/TASK_QUEUE.md': '## TASK-1: Write it\n' } });
    await team.ok('dispatch', 'sage');
    await team.quiet();
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1 });
    expect(api.requests.map(({ prompt }) => prompt.split('No emoji').length - 1)).toEqual([0, 1, 1, 1, 1]);

    await team.ok('plan', 'A series');
    await team.ok('dispatch', 'morgan');
    await team.quiet();
    expect(await team.task('TASK-2')).toMatchObject({ status: 'in-review' });
    expect(api.requests.at(-1).model).toMatch(cli === gemini ? /^gemini-/ : /^coder$/);
    expect(await team.ok('stats')).toMatch(/default +2 +unknown/);
  },
);
