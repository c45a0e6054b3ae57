import { basename } from 'node:path';
import * as z from 'zod/mini';
import { isReply, type Message, OWNER_INBOX, unreadMessages } from '../../rules/messages/send.ts';
import { roleNames } from '../../rules/tasks/assignee.ts';
import { openView } from '../../store/read/view.ts';
import { isGoal, type Progress, progressOf } from '../../task/goal.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { command } from '../command.ts';

export interface OpenGoal extends Pick<Task, 'id' | 'title' | 'status'> {
  progress: Progress;
}

export interface Overview {
  name: string;
  timezone: string;
  agents: string[];
  roles: string[];
  projects: string[];
  goals: OpenGoal[];
  /** The tasks that an open task is undoing. */
  reverting: string[];
  /** To what the owner told the agents, newest first. */
  replies: Message[];
}

export const overview = command({
  name: 'overview',
  summary: "The team's name, time zone, agents, roles and projects, its open goals, and its replies to the owner",
  callers: 'anyone',
  input: z.strictObject({}),
  async run({ root }): Promise<Overview> {
    const view = await openView(root);
    const { board, team } = view;
    const goals = board.tasks.filter((task) => isGoal(task) && !isFinished(task));
    return {
      name: basename(root),
      timezone: team.settings.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone,
      agents: team.settings.agents,
      roles: roleNames(team),
      projects: Object.keys(team.settings.projects),
      goals: goals
        .sort((a, b) => a.priority - b.priority)
        .map((goal) => ({ id: goal.id, title: goal.title, status: goal.status, progress: progressOf(goal, board) })),
      reverting: board.tasks.flatMap((task) => (isFinished(task) ? [] : (task.reverts ?? []))),
      replies: unreadMessages(view, OWNER_INBOX).filter(isReply).reverse(),
    };
  },
});
