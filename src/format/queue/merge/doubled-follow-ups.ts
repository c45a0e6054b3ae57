// Two clones that each complete a task each create its next run and its follow-ups. A doubled series would run for ever.
// So do two that each approve a plan: its parts.
import { createdId, declared } from '../../../schedule/chains.ts';
import { isFinished, type Task } from '../../../task/task.ts';

type Tasks = Map<string, Task>;

/** The tasks that a completion or an approval created, each with its entry. The next run has none. */
function offspring({ nextTasks, nextRun, parts }: Task, side: Tasks): [purpose: string, id: string | null][] {
  return [
    ['', nextRun],
    ...parts.map((id, at): [string, string] => [`part ${at} ${side.get(id)?.title}`, id]),
    ...nextTasks.map((entry): [string, string | null] => [declared(entry), createdId(entry) ?? null]),
  ];
}

const wording = ({ title, description, criteria, notes, priority, repeat, reviewer }: Task): string =>
  JSON.stringify([title, description.replace(/TASK-\d+/g, ''), criteria, notes, priority, repeat, reviewer]);

export interface Double {
  /** The guest's copy, and the host's. */
  copy: Task;
  kept: Task;
  /** The copy holds nothing that the host's lacks. */
  isSpare: boolean;
}

export function doubledFollowUps(base: Tasks, host: Tasks, guest: Tasks): Double[] {
  const fresh = (side: Tasks, id: string): [purpose: string, child: Task][] => {
    const parent = side.get(id);
    return (parent ? offspring(parent, side) : []).flatMap(([purpose, created]): [string, Task][] => {
      const child = side.get(created ?? '');
      return child && !base.has(child.id) ? [[purpose, child]] : [];
    });
  };
  return [...guest.keys()]
    .filter((parent) => base.has(parent))
    .flatMap((parent) =>
      fresh(guest, parent).flatMap(([why, copy]): Double[] => {
        const kept = new Map(fresh(host, parent)).get(why);
        if (kept === undefined) return [];
        const waits = copy.dependsOn.some((id) => id !== parent);
        const isAsMade =
          copy.parent !== null ? copy.status === 'queued' && !waits : !isFinished(copy) && copy.blockedReason === null;
        const untouched = isAsMade && copy.startedAt === null && copy.comments.length === 0;
        return [{ copy, kept, isSpare: untouched && wording(copy) === wording(kept) }];
      }),
    );
}
