import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Lanes } from '../../commands/board/lanes.ts';
import type { Overview } from '../../commands/board/overview.ts';
import type { TeamStatus } from '../../commands/board/status.ts';
import type { Status } from '../../task/task.ts';
import { DAY } from '../../task/time.ts';
import { ActionButton } from './actions/dialog.tsx';
import { addTask } from './actions/write-task.ts';
import { withQuery } from './api.ts';
import { LaneRow } from './lane.tsx';
import { useLive } from './live.ts';
import { Awaited, StatusName } from './parts.tsx';
import { boardLink, choose, chosen, type Filter } from './place.ts';
import { Replies } from './report/replies.tsx';
import { STATUS_NAMES } from './words.ts';

/** Past this, "more" leads to the search box. */
const MOST_PAGES: number = 10;

function Filters({ filter, agents }: { filter: Filter; agents: string[] }): VNode {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target instanceof Element && event.target.closest('input, dialog'))) return;
      event.preventDefault();
      box.current?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  const choice = (key: keyof Filter, label: string, options: [string, string][]): VNode => (
    <select
      aria-label={label}
      value={filter[key]}
      onChange={(event) => choose({ pages: '', [key]: event.currentTarget.value })}
    >
      <option value="">Any {key}</option>
      {options.map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  );
  return (
    <search>
      <input
        ref={box}
        type="search"
        aria-label="Search tasks"
        aria-keyshortcuts="/"
        placeholder="Search tasks"
        maxLength={200}
        value={filter.search}
        onInput={(event) => choose({ pages: '', search: event.currentTarget.value })}
      />
      {choice(
        'agent',
        'Filter by agent',
        agents.map((name) => [name, name]),
      )}
      {choice('status', 'Filter by status', Object.entries(STATUS_NAMES))}
    </search>
  );
}

function NoTasks({ isFiltered, agent }: { isFiltered: boolean; agent: string }): VNode {
  return isFiltered ? (
    <div class="empty">
      <h3>No task matches</h3>
      <a href={boardLink()}>Show the whole board</a>
    </div>
  ) : (
    <div class="empty">
      <h3>The queues are empty</h3>
      <p>
        Add a task here, or type it into <code>queues/{agent}/TASK_QUEUE.md</code>. It appears when you save.
      </p>
    </div>
  );
}

export function Board({ team, status }: { team: Overview | null; status: TeamStatus | null }): VNode | null {
  const filter = { agent: chosen('agent'), status: chosen('status'), search: chosen('search') };
  const narrowings = [filter.agent, filter.status].filter(Boolean).length;
  const pages = Math.min(MOST_PAGES, Number.parseInt(chosen('pages'), 10) || 1);
  const limit = [2, 12, 60 * pages][narrowings];
  const { data, error } = useLive<Lanes>(withQuery('/board', { ...filter, limit: String(limit) }));
  if (data === null) return status?.unreadable ? null : <Awaited error={error} />;

  const agents = team?.agents ?? [];
  const isFiltered = narrowings > 0 || filter.search.trim() !== '';
  const all = data.lanes;
  const totalOf = (column: Status): number =>
    all.reduce((sum, { cells }) => sum + (cells.find((cell) => cell.status === column)?.count ?? 0), 0);
  const statuses = all[0]?.cells.map((cell) => cell.status) ?? [];
  const columns = statuses.filter((column) => column !== 'cancelled' || (isFiltered && totalOf(column) > 0));
  const isEmpty = statuses.every((column) => totalOf(column) === 0);
  const lanes = all.filter(({ cells }) => !isFiltered || cells.some(({ count }) => count > 0));
  return (
    <section class={error ? 'board stale' : 'board'} aria-label="Board">
      <header>
        <h2>{team?.name}</h2>
        <Filters filter={filter} agents={agents} />
        {team && <ActionButton look="primary" action={addTask(team, filter.agent)} />}
      </header>
      <div class={isEmpty ? 'lanes bare' : 'lanes'} style={{ '--columns': columns.length }}>
        {isEmpty ? (
          <NoTasks isFiltered={isFiltered} agent={agents[0] ?? 'NAME'} />
        ) : (
          <div class="lane heads">
            <span />
            {columns.map((column) => (
              <span key={column}>
                <StatusName status={column} /> <span class="muted">{totalOf(column).toLocaleString()}</span>
              </span>
            ))}
          </div>
        )}
        {lanes.map(({ agent, cells }) => (
          <LaneRow
            key={agent}
            lane={{ agent, cells: isEmpty ? [] : cells.filter((cell) => columns.includes(cell.status)) }}
            team={status}
            showMore={(column) => {
              if (narrowings < 2) location.hash = boardLink({ ...filter, agent, status: column });
              else if (pages < MOST_PAGES) choose({ pages: String(pages + 1) });
              else document.querySelector<HTMLElement>('search input')?.focus();
            }}
          />
        ))}
      </div>
      <Replies replies={team?.replies ?? []} from={Date.now() - DAY} />
    </section>
  );
}
