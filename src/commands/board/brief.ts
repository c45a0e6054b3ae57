import * as z from 'zod/mini';
import { describeSender } from '../../format/inbox.ts';
import { requireAgent } from '../../rules/known-names.ts';
import { type Message, unreadMessages } from '../../rules/messages/send.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { activePauses, pauseOn } from '../../schedule/pauses.ts';
import { readyTasks } from '../../schedule/ready-tasks.ts';
import { openView } from '../../store/read/view.ts';
import { isGoal } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { command } from '../command.ts';
import { described, name } from '../inputs.ts';

export interface BriefTask extends Pick<Task, 'id' | 'title' | 'status' | 'priority' | 'returned'> {
  /** Whoever claimed it, or `a session`. Null if it is free to claim. */
  heldBy: string | null;
}

export interface Brief {
  active: BriefTask | null;
  next: BriefTask | null;
  /** The start of each of the oldest unread messages. */
  inbox: Pick<Message, 'from' | 'text'>[];
}

const MOST_MESSAGES: number = 3;

export const brief = command({
  name: 'heartbeat',
  summary: 'What an agent is doing and what it should do next, in about 200 tokens. It changes nothing',
  callers: 'anyone',
  input: z.strictObject({ agent: described(name, 'The agent') }),
  async run({ root, now, actor }, input): Promise<Brief> {
    const view = await openView(root);
    const agent = requireAgent(input.agent, view.team.settings);
    if (actor.kind === 'agent' && actor.name !== agent)
      throw new Refusal(`You are ${actor.name}, not ${agent}`, ['Ask for your own heartbeat.'], 'forbidden');
    const state = teamState(view, now());
    const holder = (task: Task): string | null =>
      state.running.some((run) => run.task === task.id) ? 'a session' : task.claimedBy;
    const inBrief = (task: Task | undefined): BriefTask | null => {
      if (task === undefined) return null;
      const { id, title, status, priority, returned } = task;
      return {
        id,
        title: oneLine(title, 100),
        status,
        priority,
        heldBy: holder(task),
        returned: returned && oneLine(returned, 120),
      };
    };
    const begun = state.tasks.filter(
      (task) => task.agent === agent && task.status === 'in-progress' && !(isGoal(task) && holder(task) === null),
    );
    const active =
      begun.find((task) => holder(task) === agent) ?? begun.find((task) => holder(task) === null) ?? begun[0];
    const ready = pauseOn(agent, activePauses(state.pauses, state.now)) ? [] : (readyTasks(state).get(agent) ?? []);
    const messages = unreadMessages(view, agent).slice(0, MOST_MESSAGES);
    const inbox = messages.map((message) => ({ from: describeSender(message), text: oneLine(message.text, 100) }));
    return { active: inBrief(active), next: inBrief(ready.find(({ task }) => task !== active)?.task), inbox };
  },
});
