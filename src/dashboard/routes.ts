// Each route is one command. Its input is the path's parts, with the query of a GET or the JSON body of a write.

import * as z from 'zod/mini';
import { history } from '../commands/audit/history.ts';
import { search } from '../commands/audit/search.ts';
import { attachment } from '../commands/board/attachment.ts';
import { brief } from '../commands/board/brief.ts';
import { changes } from '../commands/board/changes.ts';
import { diff } from '../commands/board/diff.ts';
import { graph } from '../commands/board/graph.ts';
import { lanes } from '../commands/board/lanes.ts';
import { daySessions } from '../commands/board/last-day.ts';
import { list } from '../commands/board/list.ts';
import { logs } from '../commands/board/logs.ts';
import { overview } from '../commands/board/overview.ts';
import { show } from '../commands/board/show.ts';
import { stats } from '../commands/board/stats.ts';
import { status } from '../commands/board/status.ts';
import { taskPage } from '../commands/board/task-page.ts';
import { type Command, type Context, perform } from '../commands/command.ts';
import { plan } from '../commands/goals/plan.ts';
import { propose } from '../commands/goals/propose.ts';
import { answer } from '../commands/inbox/answer.ts';
import { inbox } from '../commands/inbox/inbox.ts';
import { readMessages } from '../commands/inbox/read.ts';
import { request } from '../commands/inbox/request.ts';
import { tell } from '../commands/inbox/tell.ts';
import { insights } from '../commands/memory/insights.ts';
import { learn } from '../commands/memory/learn.ts';
import { reflect } from '../commands/memory/reflect.ts';
import { rule } from '../commands/memory/rule.ts';
import { polls } from '../commands/polls/polls.ts';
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
import { release } from '../commands/tasks/release.ts';
import { reopen } from '../commands/tasks/reopen.ts';
import { revert } from '../commands/tasks/revert.ts';
import { start } from '../commands/tasks/start.ts';
import { take } from '../commands/tasks/take.ts';
import { unblock } from '../commands/tasks/unblock.ts';
import type { RefusalKind } from '../task/problem.ts';
import { refuseLinksOut } from './guards.ts';

export const STATUS_OF = {
  usage: 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  refused: 422,
} as const satisfies Record<RefusalKind, number>;

export interface Route extends Pick<Command<unknown, unknown>, 'name' | 'summary' | 'callers'> {
  method: 'GET' | 'POST' | 'PATCH';
  path: string;
  status: 200 | 201;
  /** The JSON Schema of each input. */
  inputs: Record<string, z.core.JSONSchema._JSONSchema>;
  required: string[];
  call(caller: Context, input: unknown): Promise<unknown>;
}

/** Inputs that keep a command printing to a terminal. */
const ENDLESS = ['follow', 'watch'];

function route<Input, Output>(method: Route['method'], path: string, command: Command<Input, Output>): Route {
  const { name, summary, callers } = command;
  const { properties = {}, required = [] } = z.toJSONSchema(command.input, { io: 'input' });
  const inputs = Object.fromEntries(Object.entries(properties).filter(([key]) => !ENDLESS.includes(key)));
  const call: Route['call'] = (caller, input) => perform(command, caller, input);
  return { name, summary, callers, method, path: `/api${path}`, status: 200, inputs, required, call };
}

function servingFiles(plain: Route): Route {
  return {
    ...plain,
    call(caller, input): Promise<unknown> {
      refuseLinksOut(caller.root);
      return plain.call(caller, input);
    },
  };
}

const onTask = <Input, Output>(command: Command<Input, Output>): Route =>
  route('POST', `/tasks/:id/${command.name}`, command);

export const ROUTES: Route[] = [
  route('GET', '/status', status),
  route('GET', '/report', report),
  route('GET', '/stats', stats),
  route('GET', '/heartbeat/:agent', brief),
  route('GET', '/tasks', list),
  servingFiles(route('GET', '/tasks/:id', show)),
  servingFiles(route('GET', '/tasks/:id/page', taskPage)),
  route('GET', '/tasks/:id/history', history),
  route('GET', '/tasks/:id/diff', diff),
  route('GET', '/tasks/:id/attachment', attachment),
  servingFiles(route('GET', '/logs', logs)),
  servingFiles(route('GET', '/search', search)),
  route('GET', '/inbox/:agent', inbox),
  route('GET', '/insights', insights),
  route('GET', '/polls', polls),
  route('GET', '/overview', overview),
  route('GET', '/board', lanes),
  route('GET', '/graph', graph),
  route('GET', '/sessions', daySessions),
  route('GET', '/changes', changes),
  { ...route('POST', '/tasks', add), status: 201 },
  { ...route('POST', '/goals', plan), status: 201 },
  onTask(propose),
  route('PATCH', '/tasks/:id', edit),
  onTask(start),
  onTask(comment),
  onTask(checkpoint),
  onTask(block),
  onTask(done),
  onTask(unblock),
  onTask(approve),
  onTask(reject),
  onTask(reopen),
  onTask(assign),
  onTask(cancel),
  onTask(stop),
  onTask(take),
  onTask(release),
  onTask(revert),
  onTask(reflect),
  route('POST', '/learn', learn),
  route('POST', '/rules', rule),
  route('POST', '/inbox/:agent', tell),
  route('POST', '/questions/:question/answer', answer),
  route('POST', '/request', request),
  route('POST', '/read', readMessages),
  route('POST', '/pause', pause),
  route('POST', '/resume', resume),
];
