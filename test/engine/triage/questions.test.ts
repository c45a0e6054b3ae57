import { expect, test } from 'vitest';
import { status } from '../../../src/commands/board/status.ts';
import { answer } from '../../../src/commands/inbox/answer.ts';
import { tell } from '../../../src/commands/inbox/tell.ts';
import { formatOneTeam } from '../../support/format-1.ts';
import { scene } from './scene.ts';

const ask = (reason) => ({ type: 'escalate', reason });
const open = ({ needsYou }) => needsYou.flatMap(({ question, text }) => (question ? `${question} ${text}` : []));

test('an answer closes its own question, a tell closes none, and no ID is given twice', async () => {
  const team = scene();
  await team.as('owner', tell, { agent: 'morgan', text: 'Price it' });
  await team.beat('morgan', ask('In EUR?'), ask('May I drop the free plan?'));
  expect(await team.ok('tell', 'morgan', 'Lunch is at one')).toMatch(/Q-1 is still open.*\nQ-2 is still open/);
  await team.ok('answer', 'q1', 'Yes, EUR.');
  expect(open(await team.json('status'))).toEqual(['Q-2 morgan asks: May I drop the free plan?']);
  expect(await team.mail('morgan')).toEqual(['owner: Lunch is at one', 'owner: Yes, EUR.\n\nYou had asked: In EUR?']);
  const answering = (who, question) => team.as(who, answer, { question, text: 'No' });
  await expect(answering('owner', 'Q-1')).rejects.toThrow('Q-1 is answered already');
  await expect(answering('owner', 'morgan')).rejects.toThrow(/no question "morgan"\s+Open: Q-2/);
  await expect(answering('sage', 'Q-2')).rejects.toThrow('You may not');

  team.write({ 'records/for-the-owner.md': '' });
  await team.beat('morgan', ask('Which font?'));
  expect(await team.ok('inbox', 'owner')).toMatch(/^Q-3 from morgan/);
});

test('an agent tells the owner, who can answer, and it cannot flood them', async () => {
  const team = scene();
  for (const text of 'abcde') await team.as('sage', tell, { agent: 'owner', text });
  await expect(team.as('sage', tell, { agent: 'owner', text: 'f' })).rejects.toThrow('5 of your messages wait');
  expect(team.notices()[0]).toBe('MESSAGE: sage — a — Answer with: crewtab answer Q-1 TEXT');
  expect(open(await team.as('owner', status, {}))[0]).toBe('Q-1 sage says: a');
  await team.as('owner', answer, { question: 'Q-1', text: 'Thanks' });
  expect(await team.mail('sage')).toEqual(['owner: Thanks\n\nYou had said: a']);
});

test('the questions that were open in format 1 have the same IDs before and after the migration', async () => {
  const said = (from, text) => `## 2026-04-11T21:15:38Z from ${from}\r\n\r\n> ${text}\r\n\r\n`;
  const others = said('morgan (answered)', 'Red?') + said('crewtab', 'A tally') + said('sage (reply)', 'Soon');
  const team = formatOneTeam({ 'records/for-the-owner.md': said('morgan', 'EUR?') + others + said('morgan', 'Free?') });
  expect(open(await team.run(status))).toEqual(['Q-1 morgan asks: EUR?', 'Q-2 morgan asks: Free?']);
  await team.run(answer, { question: 'Q-2', text: 'Keep it' });
  expect(open(await team.run(status))).toEqual(['Q-1 morgan asks: EUR?']);
  expect(team.git('log', '--grep=migrated to format')).toContain('Highest-Question: 2');
});
