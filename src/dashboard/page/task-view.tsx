import type { ComponentChildren, VNode } from 'preact';
import type { TaskHistory } from '../../commands/audit/history.ts';
import type { TaskPage } from '../../commands/board/task-page.ts';
import type { Markup } from '../../format/render-markdown.ts';
import { dollars } from '../../task/money.ts';
import { TRANSITIONS } from '../../task/transitions.ts';
import { ActionButton } from './action-dialog.tsx';
import { approveTask, commentOn, editTask, rejectTask, stopTask, unblockTask } from './actions.ts';
import { useLive } from './live.ts';
import { Panel, Prose, StatusName, Trouble } from './parts.tsx';
import { taskLink } from './place.ts';
import { Proof } from './proof.tsx';
import { Verdicts, withoutEmptySections } from './sections.tsx';
import { Changes, SessionLog, Timeline } from './task-records.tsx';
import { counted, DOING, moment } from './words.ts';

function Actions({ page }: { page: TaskPage }): VNode {
  const { id, status, session } = page.task;
  const allows = (name: keyof typeof TRANSITIONS): boolean => TRANSITIONS[name].from.some((from) => from === status);
  return (
    <div class="actions">
      {allows('approve') && <ActionButton look="primary" action={approveTask(page)} />}
      {allows('return') && <ActionButton action={rejectTask(page)} />}
      {allows('unblock') && <ActionButton look="primary" action={unblockTask(id)} />}
      {session && <ActionButton action={stopTask(id)} />}
      <ActionButton action={commentOn(id)} />
      <ActionButton action={editTask(page)} />
    </div>
  );
}

function costOf({ usd, sessions, unknown }: TaskHistory['cost']): string {
  const rest = unknown > 0 && usd !== null ? `, ${unknown} not yet counted` : '';
  return sessions === 0 ? 'Nothing yet' : `${dollars(usd)} in ${counted(sessions, 'session')}${rest}`;
}

function Facts({ task, history }: { task: TaskPage['task']; history: TaskHistory | null }): VNode {
  const dependencies = task.dependsOn.map((id) => (
    <a key={id} href={taskLink(id)}>
      {id}
    </a>
  ));
  const details: [string, ComponentChildren][] = [
    ['Agent', task.agent],
    ['Claimed by', task.claimedBy],
    ['Priority', `P${task.priority}`],
    ['Project', task.project],
    ['Depends on', dependencies.length > 0 && dependencies],
    ['Reviewer', task.reviewedBy],
    ['Tier', task.tier],
    ['Approved by', task.approvedBy],
    ['Source', task.source],
    ['Pull request', task.pullRequest],
    ['Cost', history && costOf(history.cost)],
    ['Repeats', task.repeat],
    ['Not before', task.notBefore && moment(task.notBefore)],
    ['Started', task.startedAt && moment(task.startedAt)],
    ['Finished', task.completedAt && moment(task.completedAt)],
    ['File', `${task.path}:${task.line}`],
  ];
  return (
    <dl class="details">
      {details
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Text({ title, markup }: { title: string; markup: Markup[] }): VNode | null {
  return markup.length === 0 ? null : (
    <Panel title={title}>
      <Prose markup={markup} />
    </Panel>
  );
}

export function TaskView({ id }: { id: string }): VNode {
  const { data: page, error } = useLive<TaskPage>(`/tasks/${id}/page`);
  const history = useLive<TaskHistory>(`/tasks/${id}/history`);
  if (page === null) return <Trouble text={error} />;
  const { task, markup } = page;
  const holdUps = { Blocked: task.blockedReason, 'Sent back': task.returned, 'Not merged yet': task.waiting };
  const criteria: Markup = { tag: 'ul', children: markup.criteria.map((children) => ({ tag: 'li', children })) };
  return (
    <article class="task">
      <header>
        <div>
          <p class="crumbs">
            <a href="#/">Board</a> / {id} <StatusName status={task.status} />
            {task.session && <span class="note running">{DOING[task.session.mode]} now</span>}
          </p>
          <h1>{task.title}</h1>
        </div>
        <Actions page={page} />
      </header>
      <div class="stack">
        <Trouble text={error} />
        {Object.entries(holdUps).map(
          ([name, text]) =>
            text && (
              <p key={name} class="hold-up">
                <strong>{name}.</strong> {text}
              </p>
            ),
        )}
        <Text title="Description" markup={[...markup.description, ...markup.notes]} />
        <Text title="Acceptance criteria" markup={task.criteria.length > 0 ? [criteria] : []} />
        <Text title={`${task.agent}'s summary`} markup={markup.summary} />
        <Proof task={task} />
        <Text title="Checkpoint" markup={withoutEmptySections(markup.checkpoint)} />
        <Changes id={id} />
        <Verdicts markup={markup.feedback} />
        {task.comments.length > 0 && (
          <Panel title="Comments">
            {task.comments.map(({ by, at, text }, index) => (
              <div key={`${at} ${text}`} class="comment">
                <p class="muted">
                  <strong>{by}</strong> {at && moment(at)}
                </p>
                <Prose markup={markup.comments[index]} />
              </div>
            ))}
          </Panel>
        )}
        <SessionLog id={id} />
      </div>
      <aside class="stack">
        <Panel title="Details">
          <Facts task={task} history={history.data} />
        </Panel>
        <Timeline id={id} {...history} />
      </aside>
    </article>
  );
}
