import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Need, TeamStatus } from '../../commands/board/status.ts';
import { ActionButton } from './action-dialog.tsx';
import { answer, resume, unblockWithout } from './actions.ts';
import { taskLink } from './place.ts';

const LABELS: Record<Need['kind'], string> = {
  question: 'Question',
  rule: 'Rule',
  escalation: 'Escalated',
  review: 'Review',
  merge: 'Not merged',
  pause: 'Paused',
  alert: 'Problem',
};

const FEW: number = 5;
const MANY: number = 50;

function Row({ kind, task, text, action, question }: Need): VNode {
  return (
    <li class={`need ${kind}`}>
      <span class="kind">{LABELS[kind]}</span>
      <p>{task ? <a href={taskLink(task)}>{text}</a> : text}</p>
      {task && kind === 'escalation' && (
        <ActionButton action={unblockWithout(task, /--without (\S+)$/.exec(action)?.[1])} />
      )}
      {task && kind === 'review' && (
        <a class="button" href={taskLink(task)}>
          Review
        </a>
      )}
      {kind === 'pause' && <ActionButton action={resume(/^crewtab resume (\S+)$/.exec(action)?.[1])} />}
      {question && <ActionButton action={answer(question, text)} />}
      {(kind === 'alert' || kind === 'merge' || kind === 'rule') && <code>{action}</code>}
    </li>
  );
}

/** An `error` is why the team cannot be read at all, which is then the one thing that needs the owner. */
export function NeedsYou({ status, error }: { status: TeamStatus | null; error: string | null }): VNode | null {
  const [most, setMost] = useState(FEW);
  const failure: Need[] | null =
    error === null ? null : [{ kind: 'alert', task: null, text: error, action: 'crewtab doctor' }];
  const needs = failure ?? status?.needsYou;
  if (needs === undefined) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <h2>Needs you {needs.length > 0 && <span class="badge">{needs.length.toLocaleString()}</span>}</h2>
      <ul>
        {needs.length === 0 && <li class="calm">Nothing needs you.</li>}
        {needs.slice(0, most).map((need) => (
          <Row key={need.text} {...need} />
        ))}
        {needs.length > most && (
          <li class="rest">
            <button type="button" class="quiet" onClick={() => setMost(most + MANY)}>
              {(needs.length - most).toLocaleString()} more
            </button>
          </li>
        )}
      </ul>
    </section>
  );
}
