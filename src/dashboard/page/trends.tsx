import type { VNode } from 'preact';
import type { Cost, Figures, Stats } from '../../commands/board/stats.ts';
import { describeCost, YIELD_HEADINGS, yieldRows } from '../../commands/board/stats-words.ts';
import { dollars } from '../../task/money.ts';
import { describeDuration, SECOND } from '../../task/time.ts';
import { Chart, type Series } from './chart.tsx';
import { colourAt } from './colours.ts';
import { CostBars } from './cost-bars.tsx';
import { useLive } from './live.ts';
import { Awaited, Panel, Table, Trouble } from './parts.tsx';
import { chosenPeriod, PeriodChoice } from './period.tsx';
import { counted, percent } from './words.ts';

type Period = Stats['series'][number];

const lasting = (seconds: number | undefined): string =>
  seconds === undefined ? '–' : describeDuration(seconds * SECOND);

const FIGURES: [name: string, of: (figures: Figures) => string][] = [
  ['Cost', ({ cost }) => describeCost(cost)],
  ['Completed', ({ completed }) => completed.toLocaleString()],
  ['Median cycle time', ({ cycleSeconds }) => lasting(cycleSeconds?.median)],
  ['Time blocked', ({ blockedSeconds }) => lasting(blockedSeconds || undefined)],
  ['Rejection rate', ({ rejectionRate }) => (rejectionRate === null ? '–' : percent(rejectionRate))],
];

const isQuiet = ({ completed, blockedSeconds, rejectionRate, cost }: Figures): boolean =>
  completed + blockedSeconds + cost.calls === 0 && rejectionRate === null;

function Charts({ series: rows, agents, total }: Stats): VNode {
  const periods = rows.map(({ period }) => period);
  const costs = (names: string[], find: (row: Period, name: string) => Cost | undefined): Series[] =>
    names
      .map((label, at) => {
        const own = rows.map((row) => find(row, label));
        const texts = own.map((cost) => (cost ? describeCost(cost) : ''));
        return { label, colour: colourAt(at), values: own.map((cost) => cost?.usd ?? null), texts };
      })
      .filter(({ texts }) => texts.some(Boolean));
  const byAgent = costs(
    agents.map(({ name }) => name),
    (row, name) => row.costByAgent.find(({ agent }) => agent === name),
  );
  const byModel = costs(
    total.costByModel.map(({ model }) => model),
    (row, name) => row.costByModel.find(({ model }) => model === name),
  );
  const single = (
    label: string,
    colour: string,
    values: Series['values'],
    format: (value: number) => string,
  ): Series[] => [{ label, colour, values, texts: values.map((value) => (value === null ? '' : format(value))) }];
  const completed = single(
    'completed',
    colourAt(1),
    rows.map((row) => row.completed),
    String,
  );
  const rejected = single(
    'rejected',
    colourAt(7),
    rows.map((row) => row.rejectionRate),
    percent,
  );
  const unknown = total.cost.unknownCalls > 0 && `Without ${counted(total.cost.unknownCalls, 'call')} of unknown cost`;
  const none = (text: string): VNode => <p class="muted">{text}</p>;
  const spending = (series: Series[]): VNode =>
    total.cost.usd ? (
      <Chart periods={periods} series={series} shape="bars" step={0.01} format={dollars} />
    ) : (
      none(`The cost is ${describeCost(total.cost)}.`)
    );
  return (
    <div class="charts">
      <Panel title="Throughput">
        {total.completed > 0 ? (
          <Chart periods={periods} series={completed} shape="bars" step={1} format={String} />
        ) : (
          none('No task was completed.')
        )}
      </Panel>
      <Panel title="Rejection rate">
        {total.rejectionRate === null ? (
          none('No review gave a verdict.')
        ) : (
          <Chart periods={periods} series={rejected} shape="line" step={0.05} format={percent} />
        )}
      </Panel>
      <Panel title="Cost by agent" aside={unknown}>
        {spending(byAgent)}
      </Panel>
      <Panel title="Cost by model" aside={unknown}>
        {spending(byModel)}
      </Panel>
    </div>
  );
}

/** For a period that is too short to be told in days. */
function Totals({ agents, total }: Stats): VNode {
  return (
    <div class="charts">
      <Panel title="Cost by agent">
        <CostBars costs={agents} />
      </Panel>
      <Panel title="Cost by model">
        <CostBars costs={total.costByModel.map((cost) => ({ name: cost.model, cost }))} />
      </Panel>
    </div>
  );
}

function Yields(stats: Stats): VNode | null {
  const rows = yieldRows(stats);
  const heads = YIELD_HEADINGS.map((name) => name.replace(/^./, (first) => first.toUpperCase()));
  return rows.length === 0 ? null : (
    <Panel title="What a merged task costs">
      <Table heads={['Agent or model', ...heads]} rows={rows} />
    </Panel>
  );
}

function Period({ since }: { since: string }): VNode {
  const { data, error } = useLive<Stats>(`/stats?since=${since}`);
  return (
    <>
      {data ? <Trouble text={error} /> : <Awaited error={error} />}
      {data && isQuiet(data.total) && (
        <p class="panel muted">Charts appear once a session has run or a task is completed.</p>
      )}
      {data && !isQuiet(data.total) && (
        <>
          <dl class="figures">
            {FIGURES.map(([name, of]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{of(data.total)}</dd>
              </div>
            ))}
          </dl>
          {since.endsWith('h') ? <Totals {...data} /> : <Charts {...data} />}
          <Panel title="By agent">
            <Table
              heads={['Agent', ...FIGURES.map(([name]) => name)]}
              rows={data.agents.map((agent) => [agent.name, ...FIGURES.map(([, of]) => of(agent))])}
            />
          </Panel>
          <Yields {...data} />
        </>
      )}
    </>
  );
}

export function Trends(): VNode {
  const since = chosenPeriod('30d');
  return (
    <>
      <header class="divide">
        <h2>Over time</h2>
        <PeriodChoice since={since} />
      </header>
      <Period key={since} since={since} />
    </>
  );
}
