import { isReply } from '../../rules/messages/send.ts';
import type { Unread } from '../../rules/state/unread.ts';
import type { ReadyTask } from '../../schedule/ready-tasks.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { isFinished, readTaskId, type Task } from '../../task/task.ts';
import type { Role } from '../../team/role.ts';
import type { ActionType, TriageBrief } from '../prompts/triage.ts';

const OWN_SHOWN: number = 6;
const TEAM_SHOWN: number = 30;

/** The tasks that the messages name come first, and then the most urgent. */
function mostRelevant(tasks: Task[], { messages }: Unread, count: number): Task[] {
  const named = new Set(messages.flatMap(({ text }) => text.match(/task[ -]?\d+/gi) ?? []).map(readTaskId));
  const rank = (task: Task): number => (named.has(task.id) ? -1 : task.priority);
  return [...tasks].sort((a, b) => rank(a) - rank(b)).slice(0, count);
}

/** What one call is shown and may do. Its size does not grow with the number of tasks. */
export function triageBrief(state: TeamState, role: Role, ready: ReadyTask[], unread: Unread | null): TriageBrief {
  const { settings, now } = state;
  const manages = role.name === settings.manager;
  const messages = unread?.messages ?? [];
  const open = state.tasks.filter((task) => !isFinished(task));
  const visible = open.filter(
    (task) => (manages || task.agent === role.name) && !ready.some((shown) => shown.task.id === task.id),
  );
  const fresh = messages.filter((message) => !isReply(message));
  const offers: [boolean, ActionType[]][] = [
    [ready.length > 0, ['reorder', 'defer']],
    [messages.length > 0, ['add', 'comment']],
    [messages.length > 0 && manages, ['edit', 'assign', 'prioritise', 'unblock', 'cancel', 'rule']],
    [
      manages && fresh.some((message) => message.kind !== 'blocker' && !settings.agents.includes(message.from)),
      ['plan'],
    ],
    // An agent that could answer the manager's reply by escalating again would never be done.
    [(manages ? messages : fresh).length > 0, ['escalate']],
    [fresh.some(({ from }) => from !== 'crewtab'), ['reply']],
    [(unread?.polls.length ?? 0) > 0, ['answer']],
  ];
  const member = (name: string): { name: string; description: string; open: number } => ({
    name,
    description: state.roles.get(name)?.description ?? '',
    open: open.filter((task) => task.agent === name).length,
  });
  const others = unread && messages.length > 0 ? mostRelevant(visible, unread, manages ? TEAM_SHOWN : OWN_SHOWN) : [];
  return {
    role,
    now,
    offered: offers.flatMap(([applies, types]) => (applies ? types : [])),
    ready: ready.map((one) => ({
      ...one,
      waiting: open.filter((task) => task.dependsOn.includes(one.task.id)).length,
    })),
    messages,
    polls: unread?.polls ?? [],
    others,
    leftOut: others.length > 0 ? visible.length - others.length : 0,
    team: manages && messages.length > 0 ? settings.agents.map(member) : null,
    projects: Object.keys(settings.projects),
    mostTasks: settings.limits.tasks_per_heartbeat,
    lastFailure: null,
    rules: null,
    memory: null,
  };
}
