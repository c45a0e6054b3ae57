// What is going on as the report is read.
import type { VNode } from 'preact';
import type { MergeQueue, QueuedMerge } from '../../../commands/board/merge-queue.ts';
import type { Overview } from '../../../commands/board/overview.ts';
import type { TeamStatus } from '../../../commands/board/status.ts';
import { GoalProgress, ListPanel, Meter, StatusName, TaskName } from '../parts.tsx';
import { ago, DOING, moment } from '../words.ts';

const STAGES: Record<QueuedMerge['stage'], string> = {
  submitted: 'Waits for its checks',
  checking: 'Checking',
  reviewing: 'In review',
  cleared: 'Ready to merge',
  merging: 'Merging',
};

export function Running({ agents, otherHost }: TeamStatus): VNode {
  const rows = agents.flatMap(({ name, title, sessions }) =>
    sessions.map(({ id, task, mode, startedAt }, at) => (
      <li key={id}>
        {task && <TaskName id={task} title={at === 0 ? (title ?? '') : ''} />}
        <span class="note running">
          {DOING[mode]} · {name} · began {ago(startedAt)}
        </span>
      </li>
    )),
  );
  const none = otherHost === null ? 'No session is running.' : `Sessions run on ${otherHost}.`;
  return <ListPanel title="Running" rows={rows} none={none} />;
}

export function Goals({ goals }: Overview): VNode {
  const rows = goals.map(({ id, title, status, progress }) => (
    <li key={id}>
      <div class="spread">
        <TaskName id={id} title={title} />
        <StatusName status={status} />
      </div>
      {status === 'in-review' ? <span class="note warn">Its plan waits for you</span> : <GoalProgress {...progress} />}
    </li>
  ));
  return <ListPanel title="Goals" rows={rows} />;
}

export function MergeQueues({ queues }: { queues: MergeQueue[] }): VNode {
  const rows = queues.flatMap(({ project, tasks }) =>
    tasks.map(({ task, title, stage, waiting, notBefore }) => {
      const until = notBefore !== null && Date.parse(notBefore) > Date.now() && `not before ${moment(notBefore)}`;
      return (
        <li key={task}>
          <TaskName id={task} title={title} />
          <span class={stage === 'checking' || stage === 'merging' ? 'note running' : 'note muted'}>
            {[STAGES[stage], queues.length > 1 && project, until].filter(Boolean).join(' · ')}
          </span>
          {waiting && <span class="note warn">{waiting}</span>}
        </li>
      );
    }),
  );
  return <ListPanel title="Merge queue" aside="The next to merge first" rows={rows} />;
}

export function UsageWindows({ usageWindows }: TeamStatus): VNode {
  const rows = usageWindows.map(({ runner, window, percent, limitPercent, resetsAt }) => (
    <li key={`${runner} ${window}`}>
      <div class="spread">
        <span>
          {runner}, {window}
        </span>
        <strong>{Math.floor(percent)}% used</strong>
      </div>
      <Meter share={percent / 100} isNear={percent >= limitPercent} />
      <span class="note muted">
        {limitPercent < 100 && `The team stops at ${limitPercent}%. `}It resets {moment(resetsAt)}.
      </span>
    </li>
  ));
  return <ListPanel title="Usage windows" aside="At the last call" rows={rows} />;
}

export function Workers({ workers }: TeamStatus): VNode {
  const rows = workers.map(({ name, labels, running, sessions, finishing, version }) => (
    <li key={name}>
      <div class="spread">
        <span>{name}</span>
        <strong>
          {running} of {sessions} busy
        </strong>
      </div>
      <span class="note muted">
        {labels.join(', ')} · crewtab {version}
      </span>
      {finishing && <span class="note warn">Finishing: it takes no more jobs</span>}
    </li>
  ));
  return <ListPanel title="Workers" rows={rows} />;
}
