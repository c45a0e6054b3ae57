import { openView } from '../../store/read/view.ts';
import type { Supervision } from './supervision.ts';

const NOTHING_YET: string = 'You are stopping without a report, so nothing that you did or said reaches anyone.';
const BLOCK: string = 'If you cannot go on, call `block` with the reason and the help that you need.';

/** What to ask of an agent that stops now. Null if it has reported, or if that cannot be told. */
export async function reminderFor({ runtime, session, log }: Supervision): Promise<string | null> {
  const view = await openView(runtime.root).catch(() => null);
  const task = view?.board.byId.get(session.task ?? '');
  const owed: Record<string, string | false> = {
    work:
      task?.status === 'in-progress' &&
      `If the task is finished, call \`done\`. ${BLOCK} If you have only run out of time or tool calls, \`checkpoint\`.`,
    plan: task?.status === 'in-progress' && task.proposedAt === null && `Call \`propose\` with your plan. ${BLOCK}`,
    review: task?.status === 'in-review' && task.approvedBy === null && 'Call `approve` or `reject`.',
  };
  const ask = owed[session.mode];
  if (!ask) return null;
  log.write('Asked the agent to report before it stops');
  return `${NOTHING_YET} ${ask}`;
}
