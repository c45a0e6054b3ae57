import type { VNode } from 'preact';
import { describeCost } from '../../../commands/board/stats-words.ts';
import type { Shipped } from '../../../commands/report/shipped.ts';
import { ActionButton } from '../actions/dialog.tsx';
import { revert } from '../actions/on-task.ts';
import { TaskName } from '../parts.tsx';
import { Attached, VerifyList } from '../proof.tsx';
import { counted, moment } from '../words.ts';

const MOST_PICTURES: number = 3;

function factsOf({ agent, at, parts, merged, diffstat: stat, reviewer, status, cost }: Shipped): string {
  const change = stat ? `${counted(stat.files, 'file')} +${stat.added} −${stat.removed}` : !merged && 'no change';
  const review = status === 'completed' && (reviewer === null ? 'no review' : `approved by ${reviewer}`);
  const spent = cost.calls > 0 && (cost.usd === null ? 'cost unknown' : describeCost(cost));
  const work = parts ? [`a goal of ${counted(parts.length, 'part')}`] : [change, review, spent];
  return [agent, moment(at), ...work].filter(Boolean).join(' · ');
}

/** `isUndoing`: a revert of it is under way. */
export function ShippedRow({ shipped, isUndoing }: { shipped: Shipped; isUndoing: boolean }): VNode {
  const { task, title, summary, status, merged, verify, attachments } = shipped;
  const pictures = attachments.filter((path) => /\.(png|jpe?g|gif|webp)$/i.test(path)).slice(0, MOST_PICTURES);
  const mark = merged?.reverted ? 'Reverted' : isUndoing ? 'Being reverted' : status !== 'completed' && 'Reopened';
  return (
    <li>
      <div class="spread">
        <TaskName id={task} title={title} />
        {mark ? <span class="note warn">{mark}</span> : merged && <ActionButton look="quiet" action={revert(task)} />}
      </div>
      <span class="note muted">{factsOf(shipped)}</span>
      {summary && <p class="said brief">{summary}</p>}
      {verify.length > 0 && <VerifyList results={verify} />}
      {pictures.length > 0 && (
        <div class="pictures">
          {pictures.map((path) => (
            <Attached key={path} id={task} agent={shipped.agent} path={path} />
          ))}
        </div>
      )}
      {attachments.length > pictures.length && (
        <span class="note muted">{counted(attachments.length, 'attached file')} on its page</span>
      )}
    </li>
  );
}
