import type { Hold } from '../../schedule/hold.ts';
import type { Need } from '../../schedule/needs.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import type { Session } from '../../store/local/sessions.ts';
import { deliveryFailure } from '../../store/outbox/notices.ts';
import type { Status } from '../../task/task.ts';
import { isFinished } from '../../task/task.ts';

const alert = (text: string, action: string): Need => ({ kind: 'alert', task: null, text, action });

/** These and `slackNeeds` are not holds, because with no heartbeat or no Slack, nothing could tell Slack of them. */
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

export function holdNeeds(holds: Hold[]): Need[] {
  return holds
    .filter(({ dormant }) => !dormant)
    .map(({ kind, task = null, text, action }) => ({ kind: kind ?? 'alert', task, text, action }));
}

export function slackNeeds(root: string): Need[] {
  const failure = deliveryFailure(root);
  return failure ? [alert(`Slack has notices waiting: ${failure}`, 'crewtab doctor')] : [];
}

export interface AgentStatus {
  name: string;
  /** Only while its supervisor is alive. */
  session: Session | null;
  /** That one, and any others that its role's `sessions` allows. */
  sessions: Session[];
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
