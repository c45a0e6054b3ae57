// The manager's account of the day before. It is a notice like any other, so its commit is the record that it was given.
import * as z from 'zod/mini';
import { teamStats } from '../../commands/board/stats.ts';
import { describeCost } from '../../commands/board/stats-words.ts';
import { change } from '../../commands/change.ts';
import { mayHaveShipped, shippedBetween } from '../../commands/report/shipped.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { type Period, periodsOf } from '../../schedule/periods.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import { subjectWith } from '../../store/outbox/commits.ts';
import type { Team } from '../../store/read/team.ts';
import { archivedWhere, type View } from '../../store/read/view.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { DAY, describeDuration, SECOND } from '../../task/time.ts';

const TRAILER: string = 'Summary';
const BLOCKERS_SHOWN: number = 5;
const MERGES_SHOWN: number = 20;

/** Oldest first. Empty if nothing merged. */
async function describeMerges(view: View, from: number, to: number): Promise<string> {
  const archived = await archivedWhere(view, (task) => mayHaveShipped(task, from));
  const landed = await shippedBetween(view.team.root, [...archived, ...view.board.tasks], from, to);
  const merged = landed.filter(({ merge }) => merge !== null).reverse();
  const named = merged.slice(0, MERGES_SHOWN).map(({ task, merge }) => {
    return `${task.id} (${oneLine(task.title, 80)}${merge?.reverted ? '; reverted' : ''})`;
  });
  const more = merged.length > MERGES_SHOWN ? ` and ${merged.length - MERGES_SHOWN} more` : '';
  return merged.length === 0 ? '' : ` — Merged: ${named.join(', ')}${more}`;
}

function describeBlockers(blocked: Task[]): string {
  const named = blocked.slice(0, BLOCKERS_SHOWN).map(({ id, agent, blockedReason, dependsOn }) => {
    return `${id} (${agent}: ${oneLine(blockedReason ?? `waits on ${dependsOn.join(', ')}`, 80)})`;
  });
  const more = blocked.length > BLOCKERS_SHOWN ? ` and ${blocked.length - BLOCKERS_SHOWN} more` : '';
  return named.join(', ') + more || 'none';
}

/** Null for a day on which nothing happened. A task that only stayed blocked is no news. */
async function describeDay(view: View, { period, from, to }: Period): Promise<string | null> {
  const { total, agents } = await teamStats(view, { since: from, now: to - 1, by: 'day' });
  const { completed, rejections, approvals, cost, cycleSeconds } = total;
  const blocked = view.board.tasks
    .filter(({ status }) => status === 'blocked')
    .sort((a, b) => Number(a.blockedReason === null) - Number(b.blockedReason === null) || a.priority - b.priority);
  const newlyBlocked = blocked.map(({ blockedAt }) => Date.parse(blockedAt ?? '')).some((at) => at >= from && at < to);
  if (completed + rejections + approvals + cost.calls === 0 && !newlyBlocked) return null;
  const whose = agents.filter((agent) => agent.completed > 0).map((agent) => `${agent.name} ${agent.completed}`);
  const throughput = [
    `${completed} completed${whose.length > 0 ? ` (${whose.join(', ')})` : ''}`,
    ...(cycleSeconds ? [`median cycle ${describeDuration(cycleSeconds.median * SECOND)}`] : []),
    ...(rejections > 0 ? [`${rejections} rejected`] : []),
  ];
  const spent = `${describeCost(cost)} in ${cost.calls} model ${cost.calls === 1 ? 'call' : 'calls'}`;
  const merged = await describeMerges(view, from, to);
  return `SUMMARY: ${period} — ${throughput.join(', ')}${merged} — Blocked now: ${describeBlockers(blocked)} — Cost: ${spent}`;
}

export async function sumUp(runtime: Runtime, { root, settings }: Team, fromHour: number): Promise<void> {
  const now = runtime.now();
  const timeZone = settings.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const hour = Number(new Intl.DateTimeFormat('en-US', { timeZone, hour: 'numeric', hourCycle: 'h23' }).format(now));
  const [yesterday] = periodsOf({ from: now - 3 * DAY, to: now + 1 }, 'day', timeZone, 2);
  if (hour < fromHour || yesterday === undefined || readNote(root, 'summed-up', z.string()) === yesterday.period)
    return;
  const { period } = yesterday;
  await change(
    runtime,
    async (tx) => {
      if ((await otherHost(tx)) !== null || (await subjectWith(root, TRAILER, period)) !== null) return;
      const text = await describeDay(tx, yesterday);
      if (text === null) return;
      tx.notify(text);
      await tx.commit({
        actor: crewtabFor(settings.manager),
        what: `summary of ${period}`,
        trailers: [[TRAILER, period]],
      });
    },
    { post: false },
  );
  writeNote(root, 'summed-up', period);
}
