import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksSandbox } from '../support/needs.ts';
import { git, makeRepository, writeFiles } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { makeTeam } from '../support/team.ts';

const PLAN = `The API first, then the page.

## STEP-1: Add the refund route

- **Agent**: sage
- **Project**: api

## STEP-2: Add the refund page

- **Agent**: kai
- **Depends On**: STEP-1
`;

test.skipIf(lacksSandbox())(
  'a goal goes from a document to merged work in two projects, on the real Claude Code',
  async () => {
    const bash = (command) => ({ name: 'Bash', input: { command } });
    const call = (name, input) => ({ name: `mcp__crewtab__${name}`, input });
    const api = await scriptedMessagesApi((request) => {
      const { system, prompt } = request;
      const id = /# (?:Your task|The goal)\n\n(TASK-\d+)/.exec(prompt)?.[1];
      const other = /^- (?:api|site): (\/.*)$/m.exec(prompt)?.[1];
      if (system.includes('to plan one goal')) {
        return inTurn(
          bash(`cat README.md ${other}/README.md; touch planned.txt`),
          call('propose', { id, plan: PLAN.replace('sage', 'zed') }),
          bash(`cat > plan.md <<'END'\n${PLAN}END\ncrewtab propose ${id} --file plan.md`),
        )(request);
      }
      if (system.includes('to judge one goal'))
        return inTurn(
          bash(`cat TASK-3.txt ${other}/TASK-2.txt`),
          call('done', { id, summary: 'Both are there' }),
        )(request);
      const look = `ls -A ${other}; touch ${other}/x || echo refused`;
      return inTurn(bash(`${look}; echo ${id} > ${id}.txt`), call('done', { id, summary: 'Wrote it' }))(request);
    });
    const projects = { site: { path: '../site' }, api: { path: '../api' } };
    const models = { heartbeat: 'claude-haiku-4-5', work: 'claude-opus-4-5' };
    const settings = { runner: 'claude-code', auth: 'api-key', sandbox: undefined, models, projects };
    const team = makeTeam({ settings, project: {}, env: api.env, files: { 'RULES.md': 'Be brief.\n' } });
    const apiFolder = join(team.site, '../api');
    makeRepository(apiFolder, { 'README.md': 'An API\n' });
    writeFiles(apiFolder, { 'unfinished.txt': "The owner's own" });
    writeFiles(team.out, { 'wanted.md': `# Refunds\n\n${'A refund is wanted.\n'.repeat(25_000)}The last word.\n` });

    expect(await team.ok('plan', '--file', join(team.out, 'wanted.md'), '--project', 'site')).toBe(
      'TASK-1 (morgan, queued): Refunds\n',
    );
    await team.runUntilIdle();
    const planning = api.requests.at(-1);
    expect(planning.model).toBe('claude-opus-4-5');
    expect([planning.prompt.includes('The last word.'), planning.system.includes('Be brief.')]).toEqual([true, true]);
    expect(planning.tools).not.toContain('mcp__crewtab__add');
    expect(planning.results).toEqual([
      expect.stringMatching(/A site\nAn API/),
      expect.stringMatching(/STEP-1: There is no agent "zed"/),
      expect.stringMatching(/TASK-1 \(morgan, in-review\)/),
    ]);
    expect(await team.ok('show', 'TASK-1')).toMatch(
      /STEP-2: Add the refund page \(kai, in site, after STEP-1\).*No estimate/s,
    );
    expect(await team.json('list')).toHaveLength(1);

    await team.ok('approve', 'TASK-1', '--note', 'Count in cents');
    await team.runUntilIdle();
    const part = api.requests.findLast(({ prompt }) => prompt.includes('# Your task\n\nTASK-3 '));
    expect(part.prompt).toMatch(
      /part 2 of 2 of the goal TASK-1.*The API first.*Count in cents.*TASK-2 \(sage, completed\)/s,
    );
    expect(part.results[0]).toMatch(/TASK-2.txt.*refused/s);
    expect(part.results[0]).not.toContain('unfinished.txt');
    expect(api.requests.at(-1).results[0]).toMatch(/TASK-3\nTASK-2/);
    expect([git(team.site, 'ls-files'), git(apiFolder, 'ls-files')]).toEqual([
      'README.md\nTASK-3.txt',
      'README.md\nTASK-2.txt',
    ]);
    const reached = await team.task('TASK-1');
    expect(reached).toMatchObject({
      status: 'completed',
      summary: 'Both are there',
      goal: { progress: { completed: 2 } },
    });
    expect(reached.goal.usd).toBeCloseTo((await team.json('status')).spending.usd);
  },
);

test('with plans: auto, a planner that is never content is stopped by the cap', async () => {
  const plan = `printf '## STEP-1: More\\n\\n- Agent: sage\\n' | crewtab propose "$CREWTAB_TASK" --file -`;
  const team = makeTeam({ settings: { plans: 'auto' }, limits: { plans_per_goal: 2 }, plan });
  await team.ok('plan', 'Perfection');
  await team.runUntilIdle();
  expect(team.calls().map((line) => line.split(' ')[0])).toEqual(['plan', 'work', 'plan', 'work', 'plan']);
  expect(team.notices()).toEqual([expect.stringMatching(/^ESCALATION: morgan TASK-1 .*limits.plans_per_goal/)]);
  expect(await team.task('TASK-1')).toMatchObject({ status: 'blocked', strikes: 0 });
});
