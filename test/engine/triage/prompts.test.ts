import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { poll } from '../../../src/commands/polls/poll.ts';
import { CLIS } from '../../job/runners/harness.ts';
import { parked, scene } from './scene.ts';

/** No tokenizer is at hand, so this counts three characters to a token, where English takes about four. */
const tokens = (text) => Math.ceil(text.length / 3);
const WORDS = 'Rewrite the pricing page so that each plan shows its limits, and link it from the docs. ';
const tasks = (count, write) => Array.from({ length: count }, (_, at) => write(at + 1)).join('\n');

test('a typical heartbeat is under 1,000 tokens, and its choice is not paid for again without .crewtab/', async () => {
  const queue = tasks(5, (id) => `## TASK-${id}: ${WORDS.slice(0, 50)}\n\n- **Description**: ${WORDS.repeat(3)}\n`);
  const team = scene({ roles: { sage: { description: WORDS } }, files: { 'queues/sage/TASK_QUEUE.md': queue } });
  await team.as('kai', tell, { agent: 'sage', text: WORDS.repeat(2) });
  // The queue is out of reach by the time that the answer comes, so no session starts.
  const role = join(team.root, 'agents/sage.md');
  const sound = team.read('agents/sage.md');
  team.script('sage', `printf -- '---\\nlevel: none\\n---\\n' > '${role}'; echo '{"actions":[]}'`);
  await team.beat('sage');
  expect(team.prompt('sage')).toMatch(
    /You triage for sage[\s\S]*From kai[\s\S]*TASK-5|From kai[\s\S]*TASK-5[\s\S]*You triage/,
  );
  expect(tokens(team.prompt('sage'))).toBeLessThan(1000);

  rmSync(join(team.root, '.crewtab'), { recursive: true });
  team.write({ 'agents/sage.md': sound });
  expect(await team.beat('sage')).toBe(false);
  await team.ok('pause');
  await team.quiet();
});

test('the manager’s prompt is bounded with 2,500 tasks, and holds the one that its mail names', async () => {
  const queue = tasks(2500, (id) => parked(id).replace(`Task ${id}`, WORDS));
  const team = scene({ files: { 'queues/sage/TASK_QUEUE.md': queue } });
  await team.as('owner', tell, { agent: 'morgan', text: 'Is TASK-2400 still needed?' });
  await team.beat('morgan');
  expect(team.prompt('morgan')).toMatch(/- TASK-2400 \(sage[\s\S]*…and 2470 more/);
  expect(tokens(team.prompt('morgan'))).toBeLessThan(2000);
});

test.each(CLIS)('$runner carries the manager’s actions in the answer’s schema', async (cli) => {
  const actions = [
    { type: 'add', agent: 'sage', title: 'Write it', criteria: ['Has prices'], key: 'a', dependsOn: ['TASK-1'] },
    { type: 'prioritise', task: 'TASK-1', priority: 1 },
    { type: 'reply', to: 'owner', text: 'Queued' },
    { type: 'answer', poll: 'POLL-1', answer: 'Friday' },
  ];
  const api = await cli.serve(({ turn }) => (turn === 0 ? cli.answer({ actions }) : { text: 'Finished.' }));
  const team = scene({
    settings: { runner: cli.runner, auth: 'api-key', models: { heartbeat: cli.model } },
    files: { 'queues/sage/TASK_QUEUE.md': parked(1) },
    env: api.env,
  });
  await team.as('owner', tell, { agent: 'morgan', text: 'Launch the page' });
  await team.as('owner', poll, { question: 'When?', ask: 'morgan' });
  await team.ok('heartbeat', 'morgan');
  expect(api.requests[0].prompt).toContain('Launch the page');
  expect(await team.task('TASK-2')).toMatchObject({ agent: 'sage', criteria: ['Has prices'] });
  expect(team.notices()).toEqual(['REPLY: morgan — Queued', 'POLL: POLL-1 When? — Friday: 1 (morgan)']);
  expect(await team.mail('morgan')).toEqual([]);
});
