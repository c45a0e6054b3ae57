// commands/report/: what happened while the owner was away. Each part of the report has a file.
import * as z from 'zod/mini';
import { unansweredNotes } from '../../rules/messages/questions.ts';
import type { Need } from '../../schedule/needs.ts';
import { type Cost, costOf } from '../../schedule/stats-figures.ts';
import { archivedWhere, openView } from '../../store/read/view.ts';
import { readSpending } from '../../store/records/records.ts';
import { DAY, timestamp } from '../../task/time.ts';
import { duration } from '../../team/values.ts';
import { status } from '../board/status.ts';
import { command } from '../command.ts';
import { optional } from '../inputs.ts';
import { type Flaky, flakyChecks } from './flaky.ts';
import { type Remark, remarksOn } from './remarks.ts';
import { describeShipped, mayHaveShipped, type Shipped, shippedBetween } from './shipped.ts';
import { type Stuck, stuckTasks } from './stuck.ts';

export interface Report {
  since: string;
  needsYou: Need[];
  /** Newest first. */
  shipped: Shipped[];
  /** On what shipped, and on what is still open. */
  remarks: Remark[];
  stuck: Stuck[];
  flaky: Flaky[];
  /** Of the calls that ended in that time. */
  cost: Cost;
  /** The settings or the records cannot be read, so all that is known is in `needsYou`. */
  unreadable: boolean;
}

export const report = command({
  name: 'report',
  summary: 'Show what needs you, what shipped, what the agents could not verify or noticed, and what is stuck',
  callers: 'anyone',
  input: z.strictObject({ since: optional(duration, 'How far back, as in 12h or 3d (default 24h)') }),
  async run(context, { since = DAY }): Promise<Report> {
    const from = Math.max(0, context.now() - since);
    const { needsYou, unreadable } = await status.run(context, {});
    const head = { since: timestamp(from), needsYou, unreadable };
    if (unreadable) return { ...head, shipped: [], remarks: [], stuck: [], flaky: [], cost: costOf([]) };
    const view = await openView(context.root);
    const calls = readSpending(view.files, from).filter(({ ended }) => Date.parse(ended) >= from);
    const called = new Set(calls.map(({ task }) => task));
    const archived = await archivedWhere(view, (task) => mayHaveShipped(task, from) || called.has(task.id));
    const tasks = [...archived, ...view.board.tasks];
    const landed = await shippedBetween(context.root, tasks, from, Infinity);
    return {
      ...head,
      shipped: await describeShipped(view, landed),
      remarks: remarksOn(tasks, new Set([...landed.map(({ task }) => task.id), ...called]), unansweredNotes(view)),
      stuck: stuckTasks(view.board),
      flaky: await flakyChecks(context.root, from),
      cost: costOf(calls),
    };
  },
});
