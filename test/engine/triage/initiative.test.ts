import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { poll } from '../../../src/commands/polls/poll.ts';
import { polls } from '../../../src/commands/polls/polls.ts';
import { DAY, HOUR, MINUTE } from '../../../src/task/time.ts';
import { scene } from './scene.ts';

test('a standing directive is triaged once in each of its periods, however many were missed', async () => {
  const team = scene({ roles: { sage: { directives: [{ do: 'Find content gaps', every: 'Weekly' }] } } });
  expect(await team.beat('sage')).toBe(true);
  expect(team.prompt('sage')).toContain('Find content gaps');
  rmSync(join(team.root, '.crewtab'), { recursive: true });
  team.pass(6 * DAY);
  expect(await team.beat('sage')).toBe(false);
  team.pass(30 * DAY);
  expect([await team.beat('sage'), await team.beat('sage')]).toEqual([true, false]);
});

test('a watch costs nothing while it passes, gets no secret, and is triaged once for each failure', async () => {
  const team = scene({
    roles: { kai: { watch: ['echo "token=$BOT_TOKEN, pid $$"; test ! -e ../down', 'test ! -e ../slow || sleep 60'] } },
    limits: { watch_time: '1s' },
    env: { BOT_TOKEN: 'made-up-token-1234' },
  });
  const head = team.head();
  expect([await team.beat('kai'), team.head()]).toEqual([false, head]);
  team.write({ '../down': '' });
  expect([await team.beat('kai'), await team.beat('kai')]).toEqual([true, false]);
  expect(team.prompt('kai')).toMatch(/token=, pid \d+/);
  rmSync(join(team.root, '../down'));
  expect(await team.beat('kai')).toBe(false);
  team.write({ '../down': '', '../slow': '' });
  expect(await team.beat('kai')).toBe(true);
  expect(team.prompt('kai').match(/has begun to fail/g)).toHaveLength(2);
});

test('a poll gives its asker one tally, when all have answered or by the deadline', async () => {
  const team = scene();
  const vote = (id, answer) => ({ type: 'answer', poll: id, answer, reason: 'It is faster' });
  await team.as('owner', poll, { question: 'Move to pnpm?', option: ['yes', 'no'], deadline: '4h' });
  await team.beat('sage', vote('POLL-1', 'Yes'));
  await team.beat('kai', vote('POLL-1', 'maybe'));
  await team.beat('kai', vote('POLL-1', 'yes'));
  expect(team.prompt('kai')).toContain('must be one of: yes, no');
  expect([await team.beat('riley'), await team.beat('riley')]).toEqual([true, false]);
  team.pass(4 * HOUR - 5 * MINUTE);
  expect([await team.beat('sage'), await team.beat('morgan')]).toEqual([false, false]);
  expect(team.notices()).toEqual(['POLL: POLL-1 Move to pnpm? — yes: 2 (sage, kai); no answer: morgan, riley']);
  expect(await team.ok('poll', 'poll-1')).toContain('- kai: It is faster');

  await team.as('sage', poll, { question: 'Which | port?', ask: 'kai' });
  await expect(team.as('sage', poll, { question: 'And?' })).rejects.toThrow('POLL-2 is still open');
  await team.beat('kai', vote('POLL-2', '8080'));
  expect(await team.mail('sage')).toEqual([expect.stringContaining('POLL-2 has closed: Which | port?\n8080: 1 (kai)')]);
  expect((await team.as('owner', polls, {})).map(({ id }) => id)).toEqual(['POLL-2', 'POLL-1']);
});
