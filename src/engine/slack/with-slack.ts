// The one way to Slack. Without a channel and a token, nothing more is loaded or run.

import { networkOf } from '../../os/network.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { TeamSettings } from '../../store/read/last-settings.ts';
import { ownerEnvironment } from '../../store/read/team.ts';
import { messageOf } from '../../task/problem.ts';
import type { Round } from './round.ts';

/** A failure is only a warning, which starts with `failing`. */
export async function withSlack(
  runtime: Runtime,
  team: TeamSettings,
  failing: string,
  work: (round: Round) => Promise<void>,
): Promise<void> {
  const { slack } = team.settings;
  try {
    const token = slack && ownerEnvironment(team.root).SLACK_BOT_TOKEN;
    if (!slack || !token) return;
    await (await import('./round.ts')).runRound(
      {
        runtime,
        team,
        slack,
        access: { token, apiUrl: slack.api_url, network: networkOf(team.root, ownerEnvironment(team.root)) },
      },
      work,
    );
  } catch (error) {
    runtime.warn(`${failing}: ${messageOf(error)}`);
  }
}
