// Holds that come from the team's files.

import type { Hold } from '../../schedule/hold.ts';
import { hashOf } from '../../store/files/cache.ts';
import type { View } from '../../store/read/view.ts';
import { withheldProblems } from '../../store/read/withheld.ts';
import { oneLine } from '../../task/notices.ts';

export function brokenFiles({ team, board }: View): Hold[] {
  const errors = [...team.problems, ...board.problems].filter(({ severity }) => severity === 'error');
  return [...new Set(errors.map(({ path }) => path))].map((path) => {
    const own = errors.filter((problem) => problem.path === path);
    // Such a task is missing from the board, so this is where its owner can find it.
    const tasks = oneLine([...new Set(own.slice(1).flatMap(({ task }) => task ?? []))].join(', '), 200);
    const more = own.length > 1 ? ` (and ${own.length - 1} more${tasks && `, in ${tasks}`})` : '';
    // Without line numbers, which move whenever a task above changes.
    const key = `${path} ${hashOf(own.map(({ message }) => message.replace(/(:|line )\d+/g, '')).join()).slice(0, 8)}`;
    return {
      key,
      text: `${path}:${own[0]?.line}: ${own[0]?.message.replace(/\.$/, '')}${more}`,
      action: 'crewtab lint',
    };
  });
}

export async function withheldEdits(view: View): Promise<Hold[]> {
  const problems = await withheldProblems(view);
  return problems.map(({ path, message }) => ({
    key: `withheld ${path}`,
    text: `${path}: ${message}`,
    action: 'crewtab lint',
  }));
}

export async function lateSync({ team }: View): Promise<Hold[]> {
  const delay = (await import('../../store/sync/sync.ts')).syncDelay(team.root);
  return delay === null ? [] : [{ key: 'sync', text: delay, action: 'crewtab sync' }];
}
