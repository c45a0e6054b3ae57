import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { abridged } from './parts.ts';

export interface PlaceInPlan {
  goal: Task;
  /** The file that holds the whole of a long goal. */
  document: string | null;
  approach: string;
  parts: Task[];
}

/** Where a part lies in its goal's plan. */
export function describePlace({ id }: Task, { goal, document, approach, parts }: PlaceInPlan): string {
  const lines = parts.map((part) => {
    const after = part.dependsOn.length > 0 ? `, after ${part.dependsOn.join(' and ')}` : '';
    const state = part.status === 'blocked' && part.blockedReason === null ? 'waiting' : part.status;
    return `- ${part.id} (${part.id === id ? 'YOUR TASK' : `${part.agent}, ${state}`}${after}): ${oneLine(part.title, 120)}`;
  });
  const at = parts.findIndex((part) => part.id === id) + 1;
  const said = goal.comments.slice(-10).map(({ by, text }) => `- ${by ? `${by}: ` : ''}${oneLine(text, 2000)}`);
  return [
    `Your task is part ${at} of ${parts.length} of the goal ${goal.id}: ${goal.title}`,
    abridged(goal.description, 4000),
    document && `The whole goal is in ${document}. Read what bears on your part.`,
    approach && `The plan's approach:\n${abridged(approach, 4000)}`,
    said.length > 0 && `Comments on the goal:\n${said.join('\n')}`,
    `Do your own part only. The others have their own sessions:\n${lines.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
