// In format 1, a task that named none of several projects ran in none. Now it would be held.
import { Refusal } from '../../../task/problem.ts';
import { isFinished } from '../../../task/task.ts';
import { queuePath } from '../../files/layout.ts';
import { loadQueueFormat } from '../../files/queue-files.ts';
import type { Step } from '../step.ts';

export const projectNone: Step = {
  what: 'Open tasks that named none of several projects say "Project: none"',
  async edit({ files, queues, settings }): Promise<void> {
    if (Object.keys(settings.projects).length < 2) return;
    for (const agent of files.list('queues').filter((name) => !name.startsWith('.'))) {
      const path = queuePath(agent);
      for (const task of (await queues.parse({ agent, path })).tasks) {
        if (task.project !== null || task.kind !== null || isFinished(task)) continue;
        const { updateTask } = await loadQueueFormat();
        try {
          files.write(path, updateTask(files.read(path) ?? '', task.id, { project: 'none' }, queues.blocksOf(path)));
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
        }
      }
    }
  },
};
