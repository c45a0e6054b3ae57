import { expect, test } from 'vitest';
import { plan } from '../../../src/commands/goals/plan.ts';
import { propose } from '../../../src/commands/goals/propose.ts';
import { pause } from '../../../src/commands/sessions/pause.ts';
import { slackTeam } from './scene.ts';

test('Slack shows a plan with its steps, and an approval there holds only for the plan that was shown', async () => {
  const { slack, team, run, beat, task } = await slackTeam({ listens: true });
  await run(pause);
  await beat();
  await run(plan, { text: 'Refunds' });
  await run(propose, { id: 'TASK-1', plan: '## STEP-1: Old step\n\n- **Agent**: sage\n' });
  await beat();
  team.write({ 'workspace/TASK-1-plan.md': '## STEP-1: New step\n\n- **Agent**: sage\n' });
  await slack.say('approve', { thread: (await slack.thread(/^PLAN.*STEP-1: Old step \(sage\).*No estimate/s)).ts });
  await beat();
  await beat();
  expect(await task('TASK-1')).toMatchObject({ status: 'in-review', parts: [] });
  await slack.say('approve', { thread: (await slack.thread(/^PLAN.*New step/s)).ts });
  await beat();
  expect(await task('TASK-2')).toMatchObject({ title: 'New step', partOf: 'TASK-1' });
});
