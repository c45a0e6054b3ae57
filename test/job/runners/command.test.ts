import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TRANSCRIPT_BYTES } from '../../../src/job/runners/transcript.ts';
import { until, writeFiles } from '../../support/scratch.ts';
import { makeTeam, skipAhead, TRIAGE } from './harness.ts';

async function run(body: string, changes = {}, team = makeTeam()) {
  writeFiles(team.root, { 'bin/agent': `#!/bin/sh\n${body}\n` });
  const result = await team.run({ runner: { command: ['bin/agent', 'an argument'] }, ...changes });
  return { ...result, lines: result.events.flatMap((event) => (event.type === 'text' ? event.text : [])) };
}

test('a program gets its role and prompt, its arguments, and only the allowed variables', async () => {
  const ownerEnv = {
    ANTHROPIC_API_KEY: 'secret',
    CLAUDE_CODE_OAUTH_TOKEN: 'secret',
    NODE_OPTIONS: 'secret',
    MINE: 'x',
  };
  const { lines } = await run('cat; echo "$1"; env', { ownerEnv, passEnv: ['MINE', 'constructor'] });
  expect(lines.join('\n')).toMatch(/^You are sage\.\n.*Write the article\.\nan argument\n/s);
  expect(lines).toEqual(
    expect.arrayContaining(['an argument', 'MINE=x', 'CREWTAB_MODE=work', 'CREWTAB_MODEL=a-model']),
  );
  expect(lines.join()).not.toMatch(/secret|constructor/);
});

test('crewtab on its PATH keeps the token and the arguments, from a team with an awkward path', async () => {
  const team = makeTeam(`it's $HOME "100%"`);
  await run(`env -i "$(command -v crewtab)" checkpoint 'a b' '- Changed $x'`, {}, team);
  expect(team.reports()).toEqual(['command checkpoint|a b|- Changed $x as the-token']);
});

test.each([
  ['spread over lines', '{\n  "actions": [\n    {"a": 1}\n  ]\n}'],
  ['in a fence, with talk around it', 'Here {it} is:\n```json\n{"actions":[{"a":1}]}\n```\nDone.'],
  ['before its usage', '{"actions":[{"a":1}]}\n{"type":"usage","usd":0.01}'],
])('a triage answer is found %s', async (_, output) => {
  expect((await run(`cat << 'END'\n${output}\nEND`, TRIAGE)).answer).toEqual({ actions: [{ a: 1 }] });
});

test('a triage that prints no JSON has no answer, and an unknown cost', async () => {
  const { answer, usage } = await run('echo nothing to do', TRIAGE);
  expect({ answer, usage }).toEqual({ answer: undefined, usage: { inputTokens: null, outputTokens: null, usd: null } });
});

test('tokens are priced, and a program that passes its budget is ended', async () => {
  const body = `echo '{"type":"usage","inputTokens":1000000,"outputTokens":500000}'; exec sleep 60`;
  const { ending, usage } = await run(body, { price: { input: 2, output: 20 } });
  expect({ ending, usd: usage.usd }).toEqual({ ending: { kind: 'budget' }, usd: 12 });
});

test('a failure gives its code and its last words', async () => {
  const { ending } = await run('echo no such branch >&2; exit 3');
  expect(ending).toEqual({ kind: 'failed', reason: expect.stringMatching(/code 3: no such branch$/) });
});

test.each([
  ['is missing', { command: ['./missing'] }],
  ['has no interpreter', { command: ['env', 'no-such-interpreter'] }],
])('a program that %s is unavailable', async (_, runner) => {
  expect((await run('', { runner })).ending.kind).toBe('unavailable');
});

test('the notice file appears before the deadline', async () => {
  const team = makeTeam();
  const body = 'echo up; until [ -s "$CREWTAB_NOTICE_FILE" ]; do sleep 0.05; done; cat "$CREWTAB_NOTICE_FILE"';
  const running = run(body, { deadlineMs: 60 * 60_000 }, team);
  await until(() => team.events.length > 0);
  skipAhead(56 * 60_000);
  expect((await running).lines).toEqual(['up', expect.stringContaining('Write your checkpoint now')]);
});

test('a program is ended at the deadline', async () => {
  expect((await run('exec sleep 60', { deadlineMs: 300 })).ending).toEqual({ kind: 'deadline' });
});

test('a flood of output leaves a capped transcript and a bounded number of events', async () => {
  const team = makeTeam();
  const { ending, events } = await run(`yes ${'x'.repeat(5000)} | head -c 100000000`, {}, team);
  const transcript = join(team.call.dir, 'transcript.jsonl');
  expect(ending).toEqual({ kind: 'exited' });
  expect(events).toHaveLength(5001);
  expect(statSync(transcript).size).toBeLessThan(TRANSCRIPT_BYTES + 100);
  expect(readFileSync(transcript, 'utf8').endsWith('{"type":"truncated"}\n')).toBe(true);
});
