// A completed run names its successor in Next Run Task. That field is why no run is ever created twice.
import type { Task } from '../../task/task.ts';

export function lacksNextRun({ status, repeat, nextRun }: Task): boolean {
  return status === 'completed' && repeat !== null && nextRun === null;
}

export interface Turn {
  /** When the series began. */
  origin: number;
  /** The turn that this run stands for. Its Not Before says so only until it starts or is submitted. */
  due: string | null;
}

/** Null unless `parent` is the run before this one. */
export function turnFrom(parent: Task, run: Task): Turn | null {
  if (parent.nextRun !== run.id || parent.seriesBegan === null) return null;
  return { origin: Date.parse(parent.seriesBegan), due: parent.repeat === run.repeat ? parent.nextRunDue : null };
}
