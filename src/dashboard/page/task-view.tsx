import type { ComponentChildren, VNode } from 'preact';
import type { TaskHistory } from '../../commands/audit/history.ts';
import type { Overview } from '../../commands/board/overview.ts';
import { describeCost } from '../../commands/board/stats-words.ts';
import type { TaskPage } from '../../commands/board/task-page.ts';
import type { Markup } from '../../format/render-markdown.ts';
import { ActionButton } from './actions/dialog.tsx';
import { actionsOn } from './actions/on-task.ts';
import { Goal } from './goal.tsx';
import { useLive } from './live.ts';
import { Awaited, listOf, Panel, Prose, StatusName, Trouble } from './parts.tsx';
import { boardLink, taskLink } from './place.ts';
import { Proof } from './proof.tsx';
import { Verdicts, withoutEmptySections } from './sections.tsx';
import { Changes, SessionLog, Timeline } from './task-records.tsx';
import { counted, DOING, moment } from './words.ts';

/** What a task can be waiting for. */
const AWAITED: string[] = ['Approve', 'Unblock', 'Submit'];

function Actions({ page, team }: { page: TaskPage; team: Overview }): VNode {
  return (
    <div class="actions">
      {actionsOn(page, team).map((action) => (
        <ActionButton key={action.verb} look={AWAITED.includes(action.verb) ? 'primary' : undefined} action={action} />
      ))}
    </div>
  );
}

function costOf({ usd, sessions, unknown }: TaskHistory['cost']): string {
  const cost = describeCost({ usd, calls: sessions, unknownCalls: unknown });
  return sessions === 0 ? 'Nothing yet' : `${cost} in ${counted(sessions, 'session')}`;
}

const linkTo = (id: string): VNode => (
  <a key={id} href={taskLink(id)}>
    {id}
  </a>
);

function outside(address: string | null): ComponentChildren {
  return address !== null && /^https?:\/\//.test(address) ? (
    <a href={address} target="_blank" rel="noreferrer">
      {address}
    </a>
  ) : (
    address
  );
}

function Facts({ task, history }: { task: TaskPage['task']; history: TaskHistory | null }): VNode {
  const details: [string, ComponentChildren][] = [
    ['Agent', task.agent],
    ['For role', task.role],
    ['Claimed by', task.claimedBy],
    ['Priority', `P${task.priority}`],
    ['Project', task.project],
    ['Depends on', task.dependsOn.length > 0 && task.dependsOn.map(linkTo)],
    ['Part of', task.partOf && linkTo(task.partOf)],
    ['Reverts', task.reverts && linkTo(task.reverts)],
    ['Reviewer', !task.goal && task.reviewedBy],
    ['Tier', task.tier],
    ['Approved by', task.approvedBy],
    ['Source', outside(task.source)],
    ['Pull request', outside(task.pullRequest)],
    ['Cost', !task.goal && history && costOf(history.cost)],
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

export function TaskView({ id, team }: { id: string; team: Overview | null }): VNode {
  const { data: page, error } = useLive<TaskPage>(`/tasks/${id}/page`);
  const history = useLive<TaskHistory>(`/tasks/${id}/history`);
  if (page === null) return <Awaited error={error} />;
  const { task, markup } = page;
  const holdUps = {
    Blocked: task.blockedReason,
    Needs: task.blockedReason && task.blockedNeed,
    'Sent back': task.returned !== task.blockedReason && task.returned,
    'Not merged yet': task.waiting && (task.status === 'in-review' ? task.waiting : `It waits for ${task.waiting}.`),
  };
  return (
    <article class="task">
      <header>
        <div>
          <p class="crumbs">
            <a href={boardLink()}>Board</a> / {id} <StatusName status={task.status} />
            {page.outlook.archived && <span>Archived</span>}
            {task.session && <span class="note running">{DOING[task.session.mode]} now</span>}
          </p>
          <h1>{task.title}</h1>
        </div>
        {team && <Actions page={page} team={team} />}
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
        <Text title="Acceptance criteria" markup={listOf(markup.criteria)} />
        <Goal {...page} />
        <Text title="Summary" markup={markup.summary} />
        <Text title="Could not verify" markup={listOf(task.unverified.map((text) => [text]))} />
        <Text title="Noticed" markup={listOf(task.noticed.map((text) => [text]))} />
        <Proof task={task} />
        <Text title="Checkpoint" markup={withoutEmptySections(markup.checkpoint)} />
        {!task.goal && <Changes id={id} />}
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
