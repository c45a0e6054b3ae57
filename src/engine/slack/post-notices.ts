import type { Runtime } from '../../rules/runtime.ts';
import type { TeamSettings } from '../../store/read/last-settings.ts';
import { withSlack } from './with-slack.ts';

/** Slack never fails a command: the notices stay in the log until they are out. */
export function postNotices(runtime: Runtime, team: TeamSettings): Promise<void> {
  return withSlack(runtime, team, 'Notices were not sent yet', async (round) =>
    (await import('./send.ts')).sendDue(round),
  );
}
