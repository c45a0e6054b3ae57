import { conditions } from '../../rules/state/alerts.ts';
import type { Need } from '../../schedule/needs.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { isAlive, readSession, type Session } from '../../store/local/sessions.ts';
import { deliveryFailure } from '../../store/outbox/notices.ts';
import type { View } from '../../store/read/view.ts';
import { paceOf } from '../../store/records/pace.ts';
import type { Status } from '../../task/task.ts';
import { isFinished } from '../../task/task.ts';

export const alert = (text: string, action: string): Need => ({ kind: 'alert', task: null, text, action });

export function heartbeatNeeds(agents: AgentStatus[], { tasks }: TeamState): Need[] {
  if (agents.every(({ lastHeartbeat }) => lastHeartbeat === null)) {
    const text = 'No heartbeat has run yet, so no task starts by itself';
    return tasks.every(isFinished) ? [] : [alert(text, 'crewtab crontab --install (or crewtab run)')];
  }
  const late = agents.filter(({ overdue }) => overdue).map(({ name }) => name);
  const whose = late.length === agents.length ? 'every agent' : late.join(', ');
  return late.length === 0
    ? []
    : [alert(`The heartbeat is overdue for ${whose}: cron may have stopped`, 'crewtab doctor')];
}

export function deadSessionNeeds(root: string, sessions: Session[]): Need[] {
  // A session that has just ended lets go of its lock too, but its folder is gone by then.
  const dead = sessions.filter((session) => !isAlive(root, session) && readSession(root, session.id) !== null);
  return dead.map(({ agent, mode, task }) => ({
    ...alert(
      `${agent}'s ${mode} session${task ? ` on ${task}` : ''} has died. The next heartbeat recovers it`,
      `crewtab heartbeat ${agent}`,
    ),
    task,
  }));
}

export async function alertNeeds(view: View, state: TeamState): Promise<Need[]> {
  const { syncDelay } = await import('../../store/sync/sync.ts');
  const { root } = view.team;
  const [slack, sync] = [deliveryFailure(root), syncDelay(root)];
  return [
    ...conditions(view, state).map(({ text, action }) => alert(text, action)),
    ...Object.entries(view.team.settings.projects).flatMap(([name, { publish }]) => {
      const error = publish ? paceOf(view, name).error : '';
      return error ? [alert(`Publishing ${name} failed: ${error}`, `crewtab publish ${name}`)] : [];
    }),
    ...(sync ? [alert(sync, 'crewtab sync')] : []),
    ...(slack ? [alert(`Slack has notices waiting: ${slack}`, 'crewtab doctor')] : []),
  ];
}

export interface AgentStatus {
  name: string;
  /** Only while its supervisor is alive. */
  session: Session | null;
  next: string | null;
  /** With nothing ready: the task whose Not Before comes first. */
  waiting: { task: string; until: string } | null;
  /** Of the session's task, or else of the next, or of the one that waits. */
  title: string | null;
  counts: Partial<Record<Status, number>>;
  paused: boolean;
  lastHeartbeat: string | null;
  /** No heartbeat for longer than the interval: cron may be dead. */
  overdue: boolean;
}
