import { release } from '../../commands/tasks/release.ts';
import { revert } from '../../commands/tasks/revert.ts';
import { take } from '../../commands/tasks/take.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { taskLine } from '../views/task.ts';

export const BY_HAND: CliCommand[] = [
  // The folder alone, for `cd "$(crewtab take TASK-35)"`.
  cliCommand(take, { positional: ['id'], examples: ['take TASK-35'], text: ({ dir }) => dir }),
  cliCommand(release, {
    positional: ['id'],
    examples: ['release TASK-35 --note "I mended the migration. Add the tests"'],
    text: taskLine,
  }),
  cliCommand(revert, {
    positional: ['id'],
    examples: ['revert TASK-35 --reason "It breaks the checkout page"'],
    text: ({ revert: by, ...task }) =>
      by.status === 'completed'
        ? `Reverted in ${by.id}. ${taskLine(task)}`
        : `${by.id} reverts ${task.id} once it has passed the gate${by.waiting ? `. It waits: ${by.waiting}` : ''}`,
  }),
];
