import * as z from 'zod/mini';
import { history, type TaskHistory } from '../commands/audit/history.ts';
import { search } from '../commands/audit/search.ts';
import { list } from '../commands/board/list.ts';
import { latestLogs } from '../commands/board/logs.ts';
import { show } from '../commands/board/show.ts';
import { stats } from '../commands/board/stats.ts';
import { status } from '../commands/board/status.ts';
import { readAttachments } from '../commands/callers-files.ts';
import { type Command, mayCall, perform } from '../commands/command.ts';
import { plan } from '../commands/goals/plan.ts';
import { propose } from '../commands/goals/propose.ts';
import { answer } from '../commands/inbox/answer.ts';
import { inbox } from '../commands/inbox/inbox.ts';
import { request } from '../commands/inbox/request.ts';
import { tell } from '../commands/inbox/tell.ts';
import { type Insight, insights } from '../commands/memory/insights.ts';
import { learn, reconcile } from '../commands/memory/learn.ts';
import { reflect } from '../commands/memory/reflect.ts';
import { rule } from '../commands/memory/rule.ts';
import { poll } from '../commands/polls/poll.ts';
import { report } from '../commands/report/report.ts';
import { pause } from '../commands/sessions/pause.ts';
import { resume } from '../commands/sessions/resume.ts';
import { stop } from '../commands/sessions/stop.ts';
import { add } from '../commands/tasks/add.ts';
import { approve } from '../commands/tasks/approve.ts';
import { assign } from '../commands/tasks/assign.ts';
import { block } from '../commands/tasks/block.ts';
import { cancel } from '../commands/tasks/cancel.ts';
import { checkpoint } from '../commands/tasks/checkpoint.ts';
import { comment } from '../commands/tasks/comment.ts';
import { done } from '../commands/tasks/done.ts';
import { edit } from '../commands/tasks/edit.ts';
import { reject } from '../commands/tasks/reject.ts';
import { reopen } from '../commands/tasks/reopen.ts';
import { start } from '../commands/tasks/start.ts';
import { unblock } from '../commands/tasks/unblock.ts';
import { dispatch } from '../engine/commands/dispatch.ts';
import type { Runtime } from '../rules/runtime.ts';
import { describePoll } from '../schedule/polls.ts';
import type { Actor } from '../task/actor.ts';
import { oneLine } from '../task/notices.ts';
import type { Task } from '../task/task.ts';
import { briefLogs, briefPauses, briefStats, briefStatus } from './results.ts';

export interface Tool {
  name: string;
  description: string;
  readOnly: boolean;
  inputSchema(): Record<string, unknown>;
  /** Each tool costs tokens in every request, so a session is offered only those that it can use. */
  offeredTo(actor: Actor, isManager: boolean): boolean;
  call(runtime: Runtime, input: Record<string, unknown>): Promise<string>;
}

function tool<Input, Output>(
  command: Command<Input, Output>,
  text: (output: Output) => string,
  only?: 'manager' | 'owner',
): Tool {
  return {
    name: command.name,
    description: command.summary,
    readOnly: command.callers === 'anyone',
    inputSchema: () => {
      const { $schema: _, ...schema } = z.toJSONSchema(command.input, { io: 'input' });
      const attach = schema.properties?.attach;
      if (typeof attach !== 'object') return schema;
      // A model names files, where a program sends their content.
      const paths = { type: 'array', items: { type: 'string' }, description: `${attach.description}: paths` };
      return { ...schema, properties: { ...schema.properties, attach: paths } };
    },
    offeredTo: (actor, isManager) =>
      mayCall(command, actor) && (only === undefined || actor.kind === 'owner' || (only === 'manager' && isManager)),
    async call(runtime, input): Promise<string> {
      const isAttaching = 'attach' in command.input.shape && input.attach !== undefined;
      const given = isAttaching ? { ...input, attach: await readAttachments(input.attach) } : input;
      return text(await perform(command, runtime, given));
    },
  };
}

const brief = (task: Task): string => `${task.id} (${task.agent}, ${task.status}, P${task.priority}): ${task.title}`;

/** JSON without what is empty. */
function compact(value: unknown): string {
  const isEmpty = (part: unknown): boolean =>
    part === null || part === '' || (Array.isArray(part) && part.length === 0);
  return JSON.stringify(value, (key, part: unknown) => (key !== '' && isEmpty(part) ? undefined : part));
}

function briefList(tasks: Task[]): string {
  const more = tasks.length > 100 ? [`…and ${tasks.length - 100} more: filter by agent or status.`] : [];
  return [...tasks.slice(0, 100).map(brief), ...more].join('\n') || 'No tasks.';
}

function briefHistory({ events, cost }: TaskHistory): string {
  const lines = events.slice(-50).map(({ at, by, what, why, changes }) => {
    const fields = changes.map(({ field }) => field);
    return compact({ at, by, what, why: why && oneLine(why, 400), changed: fields });
  });
  const earlier = events.length > lines.length ? [`…${events.length - lines.length} earlier events`] : [];
  return [...earlier, ...lines, JSON.stringify({ cost })].join('\n');
}

function briefInsights(found: Insight[]): string {
  const lines = found.map(({ topic, agents, fix, reflections }) =>
    compact({ topic, agents, fix, times: reflections.length }),
  );
  return lines.slice(0, 20).join('\n') || 'No insights.';
}

export const TOOLS: Tool[] = [
  tool(checkpoint, () => 'Saved.'),
  tool(done, brief),
  tool(propose, (goal) => `${goal.id}: the plan is proposed. Exit now.`),
  tool(plan, brief, 'owner'),
  tool(block, brief),
  tool(approve, brief),
  tool(reject, brief),
  tool(reopen, brief),
  tool(comment, brief),
  tool(add, brief),
  tool(request, ({ waiting }) => (waiting ? `Requested. ${waiting} waits for it, so exit now.` : 'Requested.')),
  tool(tell, () => 'Sent.'),
  tool(answer, () => 'Sent.'),
  tool(inbox, compact),
  tool(poll, (found) => [found].flat().slice(0, 10).map(describePoll).join('\n\n') || 'No polls.'),
  tool(learn, () => 'Saved.'),
  tool(reconcile, ({ left }) => left.map(({ key, text }) => `${key} ${text}`).join('\n') || 'Nothing is left.'),
  tool(reflect, () => 'Recorded.'),
  tool(rule, compact),
  tool(insights, briefInsights, 'manager'),
  tool(list, briefList),
  tool(show, compact),
  tool(history, briefHistory),
  tool(search, compact),
  tool(edit, brief, 'manager'),
  tool(assign, brief, 'manager'),
  tool(unblock, brief, 'manager'),
  tool(cancel, brief, 'manager'),
  tool(status, briefStatus, 'owner'),
  tool(report, compact, 'owner'),
  tool(stats, briefStats, 'owner'),
  tool(latestLogs, briefLogs, 'owner'),
  tool(start, brief, 'owner'),
  tool(dispatch, ({ agent, task }) => `Started ${agent} on ${task}.`, 'owner'),
  tool(stop, brief, 'owner'),
  tool(pause, briefPauses, 'owner'),
  tool(resume, briefPauses, 'owner'),
];
