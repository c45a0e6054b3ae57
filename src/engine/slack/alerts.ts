// Tells the team's channel of each hold once when it begins, and once when it ends. None of it needs a commit.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { waitForLock } from '../../os/lock.ts';
import { type Holds, readHolds } from '../../rules/holds/holds.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { Hold } from '../../schedule/hold.ts';
import { RUN } from '../../store/files/layout.ts';
import type { ChannelState } from '../../store/outbox/slack-state.ts';
import { alertNotice, oneLine } from '../../task/notices.ts';
import { SECOND } from '../../task/time.ts';

/** Between two writes if it can, because half of one would read as a fault. A lock that stays held must not silence it. */
export async function settledHolds({ root, now }: Runtime): Promise<Holds> {
  const lock = await waitForLock(join(root, RUN, 'team.lock'), SECOND).catch(() => null);
  return readHolds(root, now()).finally(() => lock?.release());
}

const stagesOf = ({ key, stages = [key] }: Hold): string[] => stages;

/** The alerts wait in the channel's state until they are out. */
export function queueAlerts(state: ChannelState, { holds, stopped }: Holds): void {
  const say = (text: string): void => void state.alerts.push({ key: `alert ${randomUUID()}`, text, at: Date.now() });
  const ended = state.told.filter(({ key }) => !stopped && !holds.some((hold) => stagesOf(hold).includes(key)));
  for (const { text } of ended) say(`RESOLVED: ${text}`);
  state.told = state.told.filter((told) => !ended.includes(told));
  for (const hold of holds.filter(({ quiet, dormant }) => !quiet && !dormant)) {
    const stages = stagesOf(hold);
    // A cap that was reached stays told while it is above 80%, or a rolling day would tell of it again and again.
    if (state.told.some(({ key }) => stages.indexOf(key) >= stages.indexOf(hold.key))) continue;
    const milder = state.told.filter(({ key }) => stages.includes(key));
    state.told = [
      ...state.told.filter((told) => !milder.includes(told)),
      { key: hold.key, text: oneLine(hold.text, 300) },
    ];
    say(alertNotice(`${oneLine(hold.text, 1000)} — ${hold.action}`));
  }
}
