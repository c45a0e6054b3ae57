import { isMoreThanDaily, REPEAT_HELP, readRepeat } from '../../schedule/recurrence/read-repeat.ts';
import type { View } from '../../store/read/view.ts';
import type { Actor } from '../../task/actor.ts';
import { isBudgeted } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished } from '../../task/task.ts';

export const REPEAT_INPUT: string = 'Run it again and again: daily, every 2 weeks, weekdays at 09:00, or "0 9 * * 1"';

const MOST_SERIES: number = 3;

/** A series spends for ever, so an agent may set up only a few, and slow ones. `id` is null for a new task. */
export function requireRepeat(
  { board }: View,
  actor: Actor,
  task: { agent: string; id: string | null; partOf: string | null },
  spelling: string,
): string {
  const repeat = readRepeat(spelling);
  if (repeat === null) {
    const help = [REPEAT_HELP, 'Example: --repeat "0 9 * * 1"'];
    throw new Refusal(`"${oneLine(spelling, 80)}" is not a schedule`, help, 'usage');
  }
  if (actor.kind === 'agent') {
    if (isBudgeted(task.partOf, board.tasks))
      throw new Refusal(`A series would outlast the budget of ${task.partOf}`, ['Ask the owner for it.'], 'forbidden');
    if (isMoreThanDaily(repeat))
      throw new Refusal('Only the owner makes a task repeat more than once a day', ['Use daily.'], 'forbidden');
    const series = board.tasks.filter((it) => it.agent === task.agent && it.id !== task.id && it.repeat !== null);
    if (series.filter((run) => !isFinished(run)).length >= MOST_SERIES)
      throw new Refusal(
        `${task.agent} has ${MOST_SERIES} recurring tasks, and only the owner adds more`,
        [],
        'forbidden',
      );
  }
  return oneLine(spelling, 200);
}
