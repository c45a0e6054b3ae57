import { plan } from '../../commands/goals/plan.ts';
import { propose } from '../../commands/goals/propose.ts';
import { add } from '../../commands/tasks/add.ts';
import { approve } from '../../commands/tasks/approve.ts';
import { assign } from '../../commands/tasks/assign.ts';
import { block } from '../../commands/tasks/block.ts';
import { cancel } from '../../commands/tasks/cancel.ts';
import { checkpoint } from '../../commands/tasks/checkpoint.ts';
import { comment } from '../../commands/tasks/comment.ts';
import { done } from '../../commands/tasks/done.ts';
import { edit } from '../../commands/tasks/edit.ts';
import { reject } from '../../commands/tasks/reject.ts';
import { reopen } from '../../commands/tasks/reopen.ts';
import { start } from '../../commands/tasks/start.ts';
import { unblock } from '../../commands/tasks/unblock.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { taskLine as text } from '../views/task.ts';

export const TASKS: CliCommand[] = [
  cliCommand(add, {
    positional: ['agent', 'title'],
    examples: [
      'add sage "Write the launch article" --priority 1 --criterion "3000+ words"',
      'add kai "Watch the article for broken links" --depends-on TASK-1',
      'add kai "Check the site for broken links" --repeat "weekdays at 09:00"',
      'add pax "Add dark mode" --next-task "sage: Document {{parent_title}}"',
    ],
    text,
  }),
  cliCommand(plan, {
    positional: ['text'],
    file: 'document',
    examples: ['plan "Let customers ask for a refund" --budget 20', 'plan "Build version 2" --file requirements.md'],
    text,
  }),
  cliCommand(propose, { positional: ['id'], file: 'plan', examples: ['propose TASK-40 --file plan.md'], text }),
  cliCommand(edit, {
    positional: ['id'],
    examples: ['edit TASK-35 --priority 1', 'edit TASK-35 --clear depends-on'],
    text,
  }),
  cliCommand(assign, { positional: ['id', 'agent'], examples: ['assign TASK-35 pax'], text }),
  cliCommand(comment, { positional: ['id', 'text'], examples: ['comment TASK-35 "Link to the changelog too"'], text }),
  cliCommand(start, { positional: ['id'], examples: ['start TASK-35'], text }),
  cliCommand(checkpoint, {
    positional: ['id'],
    examples: [
      'checkpoint TASK-35 --done "Outline" --next "Draft part one" --dead-end "The old CMS export has no images"',
    ],
    text: ({ path }) => `Saved in ${path}`,
  }),
  cliCommand(done, { positional: ['id'], examples: ['done TASK-35 --summary "Published, links checked"'], text }),
  cliCommand(approve, {
    positional: ['id'],
    examples: [
      'approve TASK-35',
      'approve TASK-36 --checklist "Security: tokens are hashed" --checklist "Sustainability: N/A, no new load"',
    ],
    text,
  }),
  cliCommand(reject, {
    positional: ['id'],
    examples: ['reject TASK-35 --reason "The second criterion has no test"'],
    text,
  }),
  cliCommand(reopen, { positional: ['id'], examples: ['reopen TASK-35 --reason "The feed has no dates"'], text }),
  cliCommand(block, {
    positional: ['id'],
    examples: [
      'block TASK-35 --on TASK-12',
      'block TASK-35 --reason "The CMS refuses our key" --need "a new key in .env"',
    ],
    text,
  }),
  cliCommand(unblock, { positional: ['id'], examples: ['unblock TASK-35 --reason "The new key is in .env"'], text }),
  cliCommand(cancel, { positional: ['id'], examples: ['cancel TASK-35 --reason "The launch is off"'], text }),
];
