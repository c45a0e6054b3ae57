import { planStarts } from '../../schedule/plan.ts';
import { type CapUse, capUse, lastDay } from '../../schedule/spending.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { hashOf } from '../../store/files/cache.ts';
import type { View } from '../../store/read/view.ts';
import { ALERTS, type Condition, readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { alertNotice, oneLine } from '../../task/notices.ts';
import { timestamp } from '../../task/time.ts';
import { undeliveredMessages } from './unread.ts';

const WARN_AT: number = 0.8;

function brokenFiles({ team, board }: View): Condition[] {
  const errors = [...team.problems, ...board.problems].filter(({ severity }) => severity === 'error');
  return [...new Set(errors.map(({ path }) => path))].map((path) => {
    const own = errors.filter((problem) => problem.path === path);
    const more = own.length > 1 ? ` (and ${own.length - 1} more)` : '';
    // Without line numbers, which move whenever a task above changes.
    const key = `${path} ${hashOf(own.map(({ message }) => message.replace(/(:|line )\d+/g, '')).join()).slice(0, 8)}`;
    return {
      key,
      text: `${path}:${own[0]?.line}: ${own[0]?.message.replace(/\.$/, '')}${more}. See crewtab lint`,
      action: 'crewtab lint',
    };
  });
}

function nearCap({ cap, agent, used, limit }: CapUse): Condition[] {
  if (used === 0 || used < limit * WARN_AT) return [];
  const reached = used > limit - 0.01;
  const amount =
    cap === 'sessions_per_day' ? `${used} of ${limit} sessions` : `$${used.toFixed(2)} of $${limit.toFixed(2)}`;
  const verdict = reached ? `has reached limits.${cap}, so nothing more starts` : `has passed 80% of limits.${cap}`;
  const near = `${cap} (${agent ?? 'team'})`;
  const full = `${near} reached`;
  return [
    {
      key: reached ? full : near,
      stages: [near, full],
      action: 'crewtab stats --since 24h',
      text: `${agent ?? 'The team'} ${verdict}: ${amount} in the last 24 hours`,
    },
  ];
}

/** What the owner should know of, for as long as it lasts. */
export function conditions(view: View, state: TeamState): Condition[] {
  const { limits, agents } = state.settings;
  const caps = capUse(lastDay(state.spending, state.now), limits, agents).flatMap(nearCap);
  const shortage =
    state.shortage === null
      ? []
      : [
          {
            key: 'shortage',
            text: `${state.shortage}, so nothing starts`,
            action: 'crewtab run --until-idle (once that is over)',
          },
        ];
  return [...brokenFiles(view), ...caps, ...shortage, ...undeliveredMessages(view)];
}

/** Tells of each condition once. One that has ended is forgotten, so that it is told again if it returns. */
export async function raiseAlerts(tx: Transaction, state: TeamState): Promise<void> {
  const raised = readRecords(tx.files, ALERTS);
  const current = conditions(tx, state);
  // A cap that was reached stays told while it is above 80%, or a rolling day would tell of it again and again.
  const lasting = raised.filter(({ key }) => current.some((now) => (now.stages ?? [now.key]).includes(key)));
  const isTold = ({ key, stages = [key] }: Condition): boolean =>
    raised.some((alert) => stages.indexOf(alert.key) >= stages.indexOf(key));
  const holdsBackWork = (): boolean => planStarts({ ...state, shortage: null }, state.settings.agents).length > 0;
  const fresh = current
    .filter((condition) => !isTold(condition) && (condition.key !== 'shortage' || holdsBackWork()))
    .map(({ key, text }) => ({
      key,
      since: timestamp(state.now),
      text: oneLine(text, 500),
    }));
  if (fresh.length === 0 && lasting.length === raised.length) return;
  writeRecords(tx.files, ALERTS, [...lasting, ...fresh]);
  for (const { text } of fresh) tx.notify(alertNotice(text));
  await tx.commit({ actor: crewtabFor('crewtab'), what: fresh.length > 0 ? 'alert raised' : 'alert cleared' });
}
