// What a heartbeat does for Slack before its own work, outside the team's lock. Its delivery posts what comes of it.

import type { Runtime } from '../../rules/runtime.ts';
import { Draft } from '../../store/files/draft.ts';
import { openTeam } from '../../store/read/team.ts';
import { messageOf } from '../../task/problem.ts';
import { withSlack } from './with-slack.ts';

export async function listenToSlack(runtime: Runtime, agent: string): Promise<void> {
  const team = await openTeam(new Draft(runtime.root));
  if (!team.settings.slack?.allow.length) return;
  await withSlack(runtime, team, 'Slack was not read', async (round) =>
    (await import('./listen.ts')).listen(round, agent),
  );
}

/** Only the manager's heartbeat does, once a day. */
export async function sumUpYesterday(runtime: Runtime, agent: string): Promise<void> {
  const team = await openTeam(new Draft(runtime.root));
  const { slack, manager } = team.settings;
  if (!slack || agent !== manager) return;
  await (await import('./summary.ts'))
    .sumUp(runtime, team, slack.summary_hour)
    .catch((error: unknown) => runtime.warn(`The daily summary was not made yet: ${messageOf(error)}`));
}
