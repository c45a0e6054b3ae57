// report/: the first page. What `crewtab report` prints, beside what is under way.
import type { VNode } from 'preact';
import type { Overview } from '../../../commands/board/overview.ts';
import type { Stats } from '../../../commands/board/stats.ts';
import { describeCost } from '../../../commands/board/stats-words.ts';
import type { TeamStatus } from '../../../commands/board/status.ts';
import type { Remark } from '../../../commands/report/remarks.ts';
import type { Report } from '../../../commands/report/report.ts';
import { ActionButton } from '../actions/dialog.tsx';
import { addGoal, addTask } from '../actions/write-task.ts';
import { CostBars } from '../cost-bars.tsx';
import { useLive } from '../live.ts';
import { Awaited, ListPanel, Panel, TaskName, Trouble } from '../parts.tsx';
import { chosenPeriod, PeriodChoice } from '../period.tsx';
import { counted } from '../words.ts';
import { Replies } from './replies.tsx';
import { ShippedRow } from './shipped.tsx';
import { Goals, MergeQueues, Running, UsageWindows, Workers } from './under-way.tsx';

const REMARKS: Record<Remark['kind'], string> = { unverified: 'Could not verify', noticed: 'Noticed' };

function Happened({ period, team }: { period: string; team: Overview }): VNode {
  const { data: report, error } = useLive<Report>(`/report?since=${period}`);
  if (report === null) return <Awaited error={error} />;
  const { needsYou, shipped, remarks, stuck, flaky, since } = report;
  const isNamed = (id: string): boolean => needsYou.some(({ task, kind }) => task === id && kind !== 'question');
  const landed = shipped.map((each) => (
    <ShippedRow
      key={`${each.task} ${each.merged?.commit}`}
      shipped={each}
      isUndoing={team.reverting.includes(each.task)}
    />
  ));
  const remarksOf = (wanted: string): VNode[] =>
    remarks
      .filter(({ kind }) => kind === wanted)
      .map(({ task, agent, text }) => (
        <li key={`${task} ${text}`}>
          <p class="said">{text}</p>
          <span class="note muted">
            <TaskName id={task} /> · {agent}
          </span>
        </li>
      ));
  const held = stuck
    .filter(({ task }) => !isNamed(task))
    .map(({ task, title, agent, why }) => (
      <li key={task}>
        <TaskName id={task} title={title} />
        <span class="note muted">
          {agent} · {why}
        </span>
      </li>
    ));
  const flakes = flaky.map(({ project, command, tasks }) => (
    <li key={`${project} ${command}`}>
      <code>{command}</code>
      <span class="note muted">
        In {project}, it failed and then passed for{' '}
        {[...new Set(tasks)].map((id) => (
          <TaskName key={id} id={id} />
        ))}
      </span>
    </li>
  ));
  return (
    <>
      <Trouble text={error} />
      <ListPanel
        title="Shipped"
        aside={landed.length > 0 && landed.length.toLocaleString()}
        rows={landed}
        none="Nothing in this time."
      />
      {Object.entries(REMARKS).map(([kind, title]) => (
        <ListPanel key={kind} title={title} rows={remarksOf(kind)} />
      ))}
      <Replies replies={team.replies} from={Date.parse(since)} />
      <ListPanel title="Stuck" rows={held} />
      <ListPanel title="Flaky checks" rows={flakes} />
    </>
  );
}

function Spent({ since }: { since: string }): VNode {
  const { data, error } = useLive<Stats>(`/stats?since=${since}`);
  const cost = data?.total.cost;
  return (
    <Panel
      title="Cost by agent"
      aside={cost && cost.calls > 0 && `${describeCost(cost)} in ${counted(cost.calls, 'call')}`}
    >
      <Trouble text={error} />
      {data && <CostBars costs={data.agents} />}
    </Panel>
  );
}

/** What is of a period has it as its key, so one period's figures never stand under another's name. */
export function MorningReport({ team, status }: { team: Overview; status: TeamStatus }): VNode {
  const since = chosenPeriod('24h');
  return (
    <div class="report">
      <header>
        <h2>{team.name}</h2>
        <PeriodChoice since={since} />
        <ActionButton action={addTask(team)} />
        <ActionButton look="primary" action={addGoal(team)} />
      </header>
      <div class="stack">
        <Happened key={since} period={since} team={team} />
      </div>
      <aside class="stack">
        <Goals {...team} />
        <Running {...status} />
        <MergeQueues queues={status.mergeQueues} />
        <Spent key={since} since={since} />
        <UsageWindows {...status} />
        <Workers {...status} />
      </aside>
    </div>
  );
}
