import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Hold } from '../../schedule/hold.ts';
import { checkoutFolder } from '../../store/read/task-work.ts';
import type { View } from '../../store/read/view.ts';
import { isFinished } from '../../task/task.ts';

/** The folders that `take` made. Only the owner has what is in them, and no agent works on a task that is taken. */
export function takenFolders({ team, board }: View): Hold[] {
  const parents = Object.keys(team.settings.projects).map((name) => checkoutFolder(team.root, name, ''));
  return parents.filter(existsSync).flatMap((parent) =>
    readdirSync(parent).flatMap((name): Hold[] => {
      const id = /^(TASK-\d+)\.taken$/.exec(name)?.[1];
      if (id === undefined) return [];
      const [task, dir] = [board.byId.get(id), join(parent, name)];
      const hold = { key: `taken (${id})`, task: id, quiet: true };
      if (task === undefined || isFinished(task)) {
        const text = `${id} is over, and what you changed in ${dir} was not saved to it`;
        return [{ ...hold, text, action: 'move or delete that folder' }];
      }
      const text =
        task.claimedBy === null
          ? `${id} is no longer claimed, and what you changed in ${dir} is not on its branch`
          : `You have taken ${id}, so no agent works on it. It is in ${dir}`;
      return [{ ...hold, text, action: `crewtab release ${id} (or done)` }];
    }),
  );
}
