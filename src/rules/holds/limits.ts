// Holds that come from the caps, the pauses and the paces.

import type { Hold } from '../../schedule/hold.ts';
import { paceIn } from '../../schedule/pacing.ts';
import { activePauses, describePause, type Pause } from '../../schedule/pauses.ts';
import { planStarts, whyNoPublish } from '../../schedule/plan.ts';
import { type CapUse, capUse, isOutage, lastDay } from '../../schedule/spending.ts';
import { projectOf, type TeamState } from '../../schedule/team-state.ts';
import { moveWait } from '../../store/migrate/wait.ts';
import type { View } from '../../store/read/view.ts';
import { DAY } from '../../task/time.ts';

const WARN_AT: number = 0.8;

function nearCap({ cap, agent, used, limit }: CapUse): Hold[] {
  if (used === 0 || used < limit * WARN_AT) return [];
  const reached = used > limit - 0.01;
  const amount =
    cap === 'sessions_per_day' ? `${used} of ${limit} sessions` : `$${used.toFixed(2)} of $${limit.toFixed(2)}`;
  const verdict = reached ? `has reached limits.${cap}, so nothing more starts` : `has passed 80% of limits.${cap}`;
  const near = `${cap} (${agent ?? 'team'})`;
  const full = `${near} reached`;
  const text = `${agent ?? 'The team'} ${verdict}: ${amount} in the last 24 hours`;
  return [{ key: reached ? full : near, stages: [near, full], text, action: 'crewtab stats --since 24h' }];
}

export function caps(_: View, { spending, now, settings }: TeamState): Hold[] {
  return capUse(lastDay(spending, now), settings.limits, settings.agents).flatMap(nearCap);
}

/** Low disk or memory, or a migration that waits. */
export function shortage({ team }: View, state: TeamState): Hold[] {
  if (state.shortage === null) return [];
  const quiet = planStarts({ ...state, shortage: null }, state.settings.agents).length === 0;
  const action = moveWait(team.root, team.settings)
    ? 'crewtab migrate'
    : 'crewtab run --until-idle (once that is over)';
  return [{ key: 'shortage', text: `${state.shortage}, so nothing starts`, action, quiet }];
}

/** When an outage's pause runs out, the next try may only renew it. It is over once a try has got through. */
function mayBeRenewed({ scope, name, since, until }: Pause, { board }: View, state: TeamState): boolean {
  if ((scope !== 'runner' && scope !== 'project') || Date.parse(until) < state.now - DAY) return false;
  return !state.spending.some(({ runner, task, mode, started, outcome }) => {
    const own = scope === 'runner' ? runner : projectOf(board.byId.get(task) ?? { project: 'none' }, state.settings);
    return own === name && mode !== 'triage' && started >= since && !isOutage(outcome);
  });
}

export function pauses(view: View, state: TeamState): Hold[] {
  const active = activePauses(state.pauses, state.now);
  const lapsed = state.pauses.filter((pause) => !active.includes(pause) && mayBeRenewed(pause, view, state));
  return [...active, ...lapsed].map((pause) => ({
    key: `pause ${pause.scope} ${pause.name} ${pause.model}`,
    text: describePause(pause),
    action: pause.scope === 'agent' ? `crewtab resume ${pause.name}` : 'crewtab resume',
    kind: 'pause',
    dormant: lapsed.includes(pause),
  }));
}

export function publishes(_: View, state: TeamState): Hold[] {
  return Object.entries(state.settings.projects).flatMap(([name, { publish }]): Hold[] => {
    const { error, wanted, running } = paceIn(state.paces, name);
    const action = `crewtab publish ${name}`;
    if (!publish) return [];
    if (error !== '') return [{ key: `publish ${name}`, text: `Publishing ${name} failed: ${error}`, action }];
    if (wanted === '' || running !== '') return [];
    const text = `The publish of ${name} waits: ${whyNoPublish(name, state) ?? 'it goes out at the next heartbeat'}`;
    // Its pace is the owner's own setting, and a pause or a shortage is told by itself.
    return [{ key: `publish waits ${name}`, text, action, quiet: true }];
  });
}
