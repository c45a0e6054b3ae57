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

const WORDS = {
  work: { it: 'Your task', mark: 'YOUR TASK', duty: 'Do your own part only. The others have their own sessions' },
  review: {
    it: 'This task',
    mark: 'UNDER REVIEW',
    duty: 'Hold it to what the plan and the comments ask of it, and not to what another part is to do',
  },
};

/** Where a part lies in its goal's plan. */
export function describePlace(
  { id }: Task,
  { goal, document, approach, parts }: PlaceInPlan,
  mode: keyof typeof WORDS,
): string {
  const { it, mark, duty } = WORDS[mode];
  const lines = parts.map((part) => {
    const after = part.dependsOn.length > 0 ? `, after ${part.dependsOn.join(' and ')}` : '';
    const state = part.status === 'blocked' && part.blockedReason === null ? 'waiting' : part.status;
    return `- ${part.id} (${part.id === id ? mark : `${part.agent}, ${state}`}${after}): ${oneLine(part.title, 120)}`;
  });
  const at = parts.findIndex((part) => part.id === id) + 1;
  const said = goal.comments.slice(-10).map(({ by, text }) => `- ${by ? `${by}: ` : ''}${oneLine(text, 2000)}`);
  return [
    `${it} is part ${at} of ${parts.length} of the goal ${goal.id}: ${goal.title}`,
    abridged(goal.description, 4000),
    document && `The whole goal is in ${document}. Read what bears on this part.`,
    approach && `The plan's approach:\n${abridged(approach, 4000)}`,
    said.length > 0 && `Comments on the goal:\n${said.join('\n')}`,
    `${duty}:\n${lines.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
