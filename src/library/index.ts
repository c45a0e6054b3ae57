// library/: a front end for programs. It may import every layer below.

import { fileURLToPath } from 'node:url';
import { history } from '../commands/audit/history.ts';
import { search } from '../commands/audit/search.ts';
import { diff } from '../commands/board/diff.ts';
import { list } from '../commands/board/list.ts';
import { show } from '../commands/board/show.ts';
import { status } from '../commands/board/status.ts';
import { type Command, perform } from '../commands/command.ts';
import { plan } from '../commands/goals/plan.ts';
import { propose } from '../commands/goals/propose.ts';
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
import { revert } from '../commands/tasks/revert.ts';
import { start } from '../commands/tasks/start.ts';
import { take } from '../commands/tasks/take.ts';
import { unblock } from '../commands/tasks/unblock.ts';
import { dispatch } from '../engine/commands/dispatch.ts';
import { makeRuntime } from '../engine/runtime.ts';
import { findRoot } from '../store/read/team.ts';

export type { TaskHistory } from '../commands/audit/history.ts';
export type { TaskDetail } from '../commands/board/show.ts';
export type { TeamStatus } from '../commands/board/status.ts';
export type { Report } from '../commands/report/report.ts';
export { Refusal, type RefusalKind } from '../task/problem.ts';
export type { Status, Task } from '../task/task.ts';

/** A command as a method. An input with no required key may be left out. */
type Method<Definition> =
  Definition extends Command<infer Input, infer Output>
    ? (...input: Record<never, never> extends Input ? [input?: Input] : [input: Input]) => Promise<Output>
    : never;

/** Each method is the command of its name, and reads the team's files afresh. */
export interface Team {
  readonly root: string;
  list: Method<typeof list>;
  show: Method<typeof show>;
  status: Method<typeof status>;
  report: Method<typeof report>;
  diff: Method<typeof diff>;
  history: Method<typeof history>;
  search: Method<typeof search>;
  add: Method<typeof add>;
  plan: Method<typeof plan>;
  propose: Method<typeof propose>;
  edit: Method<typeof edit>;
  assign: Method<typeof assign>;
  comment: Method<typeof comment>;
  start: Method<typeof start>;
  checkpoint: Method<typeof checkpoint>;
  done: Method<typeof done>;
  approve: Method<typeof approve>;
  reject: Method<typeof reject>;
  block: Method<typeof block>;
  unblock: Method<typeof unblock>;
  cancel: Method<typeof cancel>;
  take: Method<typeof take>;
  release: Method<typeof release>;
  revert: Method<typeof revert>;
  dispatch: Method<typeof dispatch>;
  stop: Method<typeof stop>;
  pause: Method<typeof pause>;
  resume: Method<typeof resume>;
}

export interface TeamOptions {
  /** Hears of what does not stop a command, such as a task that cannot be read. By default, `console.warn`. */
  warn?(text: string): void;
}

/** The team in this folder or above it. */
export function openTeam(folder: string = '.', { warn = console.warn }: TeamOptions = {}): Team {
  // This file runs from dist/.
  const bin = fileURLToPath(new URL('../bin/crewtab.js', import.meta.url));
  const runtime = makeRuntime({
    root: findRoot(folder),
    argv: [process.execPath, bin],
    now: Date.now,
    warn,
    report: () => {},
  });
  const method =
    <Input, Output>(command: Command<Input, Output>) =>
    // A copy, because the next call may read the same tasks from memory.
    async (input: unknown = {}): Promise<Output> =>
      structuredClone(await perform(command, runtime, input));
  return {
    root: runtime.root,
    list: method(list),
    show: method(show),
    status: method(status),
    report: method(report),
    diff: method(diff),
    history: method(history),
    search: method(search),
    add: method(add),
    plan: method(plan),
    propose: method(propose),
    edit: method(edit),
    assign: method(assign),
    comment: method(comment),
    start: method(start),
    checkpoint: method(checkpoint),
    done: method(done),
    approve: method(approve),
    reject: method(reject),
    block: method(block),
    unblock: method(unblock),
    cancel: method(cancel),
    take: method(take),
    release: method(release),
    revert: method(revert),
    dispatch: method(dispatch),
    stop: method(stop),
    pause: method(pause),
    resume: method(resume),
  };
}
