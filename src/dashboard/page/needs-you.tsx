import type { VNode } from 'preact';
import type { Need, TeamStatus } from '../../commands/board/status.ts';
import type { Pause } from '../../schedule/pauses.ts';
import { ActionButton } from './actions/dialog.tsx';
import { decideRule } from './actions/on-rule.ts';
import { unblock } from './actions/on-task.ts';
import { answer, resume } from './actions/on-team.ts';
import { firstOf } from './parts.tsx';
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

function Row({ kind, task, text, action, question, pauses }: Need & { pauses: Pause[] }): VNode {
  const rule = /^crewtab rule adopt (\d+)/.exec(action)?.[1];
  return (
    <li class={`need ${kind}`}>
      <span class="kind">{LABELS[kind]}</span>
      <p>{task ? <a href={taskLink(task)}>{text}</a> : text}</p>
      {task && kind === 'escalation' && (
        <ActionButton action={unblock(task, /--without (\S+)$/.exec(action)?.slice(1) ?? [])} />
      )}
      {task && kind === 'review' && (
        <a class="button" href={taskLink(task)}>
          Review
        </a>
      )}
      {kind === 'pause' && <ActionButton action={resume(pauses, /^crewtab resume (\S+)$/.exec(action)?.[1])} />}
      {question && <ActionButton action={answer(question, text)} />}
      {rule && (
        <span class="actions">
          <ActionButton action={decideRule('Adopt', rule, text)} />
          <ActionButton action={decideRule('Decline', rule, text)} />
        </span>
      )}
      {(kind === 'alert' || kind === 'merge') && <code>{action}</code>}
    </li>
  );
}

interface Props {
  status: TeamStatus | null;
  /** Why the team cannot be read at all, which is then the one thing that needs the owner. */
  error: string | null;
  few: number;
}

export function NeedsYou({ status, error, few }: Props): VNode | null {
  const failure: Need[] | null =
    error === null ? null : [{ kind: 'alert', task: null, text: error, action: 'crewtab doctor' }];
  const needs = failure ?? status?.needsYou;
  if (needs === undefined) return null;
  // A problem is never folded away: it may be why a task is missing from the board.
  const problems = needs.filter(({ kind }) => kind === 'alert');
  const [others, more] = firstOf(
    'needs',
    needs.filter(({ kind }) => kind !== 'alert'),
    few,
  );
  return (
    <section class="needs" aria-label="Needs you">
      <h2>Needs you {needs.length > 0 && <span class="badge">{needs.length.toLocaleString()}</span>}</h2>
      <ul>
        {needs.length === 0 && <li class="calm">Nothing needs you.</li>}
        {[...problems, ...others].map((need) => (
          <Row key={need.text} {...need} pauses={status?.pauses ?? []} />
        ))}
        {more}
      </ul>
    </section>
  );
}
