// What no cause foresaw: the last heartbeat of an agent, or the last supervisor of a task, failed.
import type { Hold } from '../../schedule/hold.ts';
import { hashOf } from '../../store/files/cache.ts';
import { readFailures } from '../../store/local/failures.ts';
import type { View } from '../../store/read/view.ts';
import { oneLine } from '../../task/notices.ts';
import { isFinished } from '../../task/task.ts';

/** A failure's first line without its figures: line numbers move, and times and IDs differ with each try. */
const causeOf = (message: string): string => (message.split('\n', 1)[0] ?? '').replace(/(?<!TASK-\d*)\d+/g, '');

/** However many ways a failure is met, it has one key. */
export function failureHold(lead: string, message: string, action: string): Hold {
  const key = `failure ${hashOf(causeOf(message)).slice(0, 12)}`;
  return { key, text: oneLine(`${lead}: ${message.replace(/(?<![.:])\n/g, '.\n')}`, 1000), action };
}

export function failures({ team, board }: View): Hold[] {
  const all = readFailures(team.root).filter(({ agent, task }) => {
    const status = task === null ? 'queued' : board.statusOf(task);
    return status !== null && !isFinished({ status }) && (agent === null || team.settings.agents.includes(agent));
  });
  const causes = all.flatMap(({ messages }) => messages.map(causeOf)).filter(Boolean);
  const followsFromAnother = (own: string): boolean => causes.some((cause) => own !== cause && own.endsWith(cause));
  return all.flatMap(({ lead, messages, action, task }) =>
    messages
      .filter((message) => !followsFromAnother(causeOf(message)))
      .map((message) => ({ ...failureHold(lead, message, action), task })),
  );
}
