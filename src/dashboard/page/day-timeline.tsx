import type { VNode } from 'preact';
import type { Day, Span } from '../../commands/board/last-day.ts';
import { dollars } from '../../task/money.ts';
import { describeDuration, HOUR, MINUTE } from '../../task/time.ts';
import { useLive } from './live.ts';
import { Panel, Table, TaskName, Trouble } from './parts.tsx';
import { taskLink } from './place.ts';
import { clock, counted, moment } from './words.ts';

/** The shortest that holds every session is shown, so that a young team's are more than slivers. */
const WINDOWS: number[] = [6 * MINUTE, HOUR, 6 * HOUR, 24 * HOUR];
const TICKS: number[] = [0, 1, 2, 3, 4, 5, 6];

function Bar({ span, from, now }: { span: Span; from: number; now: number }): VNode {
  const { mode, task, started, ended, outcome, usd } = span;
  const [start, end] = [Date.parse(started), ended === null ? now : Date.parse(ended)];
  const at = (time: number): number => Math.min(100, Math.max(0, ((time - from) / (now - from)) * 100));
  const label = [
    `${task} ${mode}`.trim(),
    moment(started),
    describeDuration(end - start),
    ended ? `${outcome}, cost ${dollars(usd)}` : 'running',
  ].join(' · ');
  const look = `span ${outcome === null || outcome === 'exited' ? mode : 'cut-short'}`;
  const style = { right: `${100 - at(end)}%`, width: `${at(end) - at(start)}%` };
  return task === '' ? (
    <span class={look} style={style} title={label} />
  ) : (
    <a class={look} style={style} title={label} href={taskLink(task)}>
      <span class="unseen">{label}</span>
    </a>
  );
}

/** A bar tells its figures only to a mouse. */
function SessionTable({ sessions, now }: { sessions: Span[]; now: number }): VNode {
  const rows = sessions
    .toSorted((a, b) => b.started.localeCompare(a.started))
    .map(({ agent, mode, task, started, ended, outcome, usd }) => [
      task ? <TaskName key={task} id={task} /> : '–',
      ended ? dollars(usd) : 'running',
      `${agent}, ${mode}`,
      moment(started),
      describeDuration((ended ? Date.parse(ended) : now) - Date.parse(started)),
      outcome,
    ]);
  return (
    <details class="as-table">
      <summary>{counted(sessions.length, 'session')}, with costs</summary>
      <Table heads={['Task', 'Cost', 'Agent', 'Began', 'Took', 'End']} rows={rows} />
    </details>
  );
}

export function DayTimeline(): VNode {
  const { data, error } = useLive<Day>('/sessions');
  const { agents = [], sessions = [] } = data ?? {};
  const now = data ? Date.parse(data.now) : 0;
  const reach = now - Math.min(...sessions.map(({ started }) => Date.parse(started)));
  const from = now - (WINDOWS.find((size) => size >= reach) ?? 24 * HOUR);
  const legend = ['work', 'review', 'triage', 'cut-short'].map((kind) => (
    <span key={kind} class={`key ${kind}`}>
      {kind.replace('-', ' ')}
    </span>
  ));
  return (
    <Panel title="The last day" aside={sessions.length > 0 && legend}>
      <Trouble text={error} />
      {data && sessions.length === 0 && <p class="muted">No session has run in the last 24 hours.</p>}
      {sessions.length > 0 && (
        <div class="day">
          {agents.map((agent) => (
            <div key={agent} class="track">
              <span class="name">{agent}</span>
              <div class="spans">
                {sessions
                  .filter((span) => span.agent === agent)
                  .map((span) => (
                    <Bar key={`${span.started} ${span.mode} ${span.task}`} span={span} from={from} now={now} />
                  ))}
              </div>
            </div>
          ))}
          <div class="ticks">
            {TICKS.map((tick) => (
              <span key={tick}>{tick === 6 ? 'now' : clock(from + ((now - from) * tick) / 6)}</span>
            ))}
          </div>
        </div>
      )}
      {sessions.length > 0 && <SessionTable sessions={sessions} now={now} />}
    </Panel>
  );
}
