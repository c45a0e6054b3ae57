import * as z from 'zod/mini';
import { updateCheckpoint } from '../../format/checkpoint.ts';
import { keepOutOfSession } from '../../rules/sessions/on-task.ts';
import { standings } from '../../rules/tasks/move.ts';
import { checkpointPath } from '../../store/files/layout.ts';
import { creditWork } from '../../store/history/provenance.ts';
import { liveTask } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import { requireStanding } from '../../task/transitions.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { id, several, text } from '../inputs.ts';

export const checkpoint = command({
  name: 'checkpoint',
  summary: 'Record progress on a task. Its next session opens with this',
  callers: ['owner', 'work', 'plan', 'outside'],
  input: z.strictObject({
    id,
    done: several(text, 'A step that is finished'),
    next: several(text, 'A step that remains; those given replace the old ones'),
    finding: several(text, 'Something learnt that the next session needs'),
    decision: several(text, 'A choice that was made, with its reason'),
    deadEnd: several(text, 'Something that was tried and failed, and why'),
  }),
  run: (context, { id, ...entries }): Promise<{ id: string; path: string }> =>
    change(context, async (tx) => {
      const task = liveTask(tx, id);
      requireStanding(task, 'checkpoint', standings(tx, context.actor, task), ['owner', 'assignee']);
      keepOutOfSession(tx, context.actor, task);
      const said = Object.values(entries).flat();
      if (said.length === 0) {
        throw new Refusal(
          'A checkpoint needs something to record',
          [`Example: crewtab checkpoint ${id} --done "Wrote the test"`],
          'usage',
        );
      }
      const path = checkpointPath(id);
      tx.files.write(path, updateCheckpoint(tx.files.read(path), id, entries));
      creditWork(tx, context.actor, id);
      await tx.commit({ actor: context.actor, task: id, what: 'checkpoint', body: said.join('\n') });
      return { id, path };
    }),
});
