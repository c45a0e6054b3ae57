import { makeGuidance } from '../guidance.ts';
import { submits } from '../hook.ts';
import { deadlineNotice, type Run } from '../run.ts';
import { isCrewtabTool } from '../tools.ts';
import type { Deed } from './calls.ts';

/** What the agent should hear before it makes this call, or ''. Each thing is given once. */
export function makeNews(run: Run): (deed: Deed) => Promise<string> {
  const guidanceFor = makeGuidance(run.call);
  let isWarned = false;
  return async ({ tool, detail, paths }) => {
    const command = tool === 'Bash' ? detail : '';
    // A report goes through. One that submits is refused by crewtab itself, with what is unread.
    if (isCrewtabTool(tool) || submits(tool, command)) return '';
    const isLate = !isWarned && Date.now() >= run.warnAt;
    isWarned ||= isLate;
    const news = [
      isLate && deadlineNotice(run.deadlineAt),
      ...(run.sandbox?.refusals.take() ?? []),
      guidanceFor({ path: paths[0], command }),
      await run.takeUnread(),
    ];
    return news.filter(Boolean).join('\n\n');
  };
}
