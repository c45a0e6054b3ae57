import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { add } from '../../src/commands/tasks/add.ts';
import { openView } from '../../src/store/read/view.ts';
import { transact } from '../../src/store/write/transact.ts';
import { inProcess } from './runtime.ts';
import { writeFiles } from './scratch.ts';
import type { TestTeam } from './team.ts';

export const SAGE = 'queues/sage/TASK_QUEUE.md';
export const KAI = 'queues/kai/TASK_QUEUE.md';

/** The owner's commands on a team or a clone of it, without a process for each. */
export function drive(team: TestTeam, root = team.root) {
  vi.stubEnv('HOME', team.env.HOME);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { run } = inProcess(root);
  const tasks = async () => (await openView(root)).board.tasks;
  return {
    root,
    run,
    tasks,
    add: (agent, title, more = {}) => run(add, { agent, title, ...more }),
    task: async (id) => (await tasks()).find((task) => task.id === id),
    states: async () => (await tasks()).map(({ id, agent, status }) => `${id} ${agent} ${status}`).sort(),
    /** A write with nothing of its own to do. */
    write: () => transact(root, async () => {}),
    save(path, text) {
      writeFiles(root, { [path]: text });
      utimesSync(join(root, path), 1, 1);
    },
  };
}

export function cut(text, id) {
  const block = new RegExp(`## ${id}:.*?(?=## TASK|$)`, 's').exec(text)[0];
  return { block, rest: text.replace(block, '') };
}
