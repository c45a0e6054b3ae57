import { vi } from 'vitest';
import { heartbeat } from '../../../src/engine/commands/heartbeat.ts';
import { drive } from '../../support/in-process.ts';
import { inProcess } from '../../support/runtime.ts';
import { startSlackEmulator } from '../../support/slack-emulator.ts';
import { startSlackFront } from '../../support/slack-scripted.ts';
import { makeTeam } from '../../support/team.ts';

/** A team on the emulator, behind a front that can fail, with a clock that the test moves. */
export async function slackTeam({ slack: own = {}, channels = [], listens = false, settings = {}, ...options } = {}) {
  const slack = await startSlackEmulator({ channels });
  const front = await startSlackFront(slack);
  const team = makeTeam({
    ...options,
    settings: {
      ...settings,
      slack: { channel: '#team', api_url: front.url, allow: listens ? [slack.ownerId] : [], ...own },
    },
    env: { SLACK_BOT_TOKEN: slack.token },
  });
  const { task } = drive(team);
  vi.stubEnv('SLACK_BOT_TOKEN', slack.token);
  const clock = { now: Date.now() };
  const now = () => clock.now;
  const { warnings, run: here } = inProcess(team.root, { now });
  const run = (command, input = {}, clone = undefined) =>
    (clone ? inProcess(clone, { now }).run : here)(command, input);
  // riley has no tasks here, so this heartbeat starts no session.
  const beat = (agent = 'riley') => run(heartbeat, { agent });
  return { slack, front, team, clock, warnings, run, beat, task };
}
