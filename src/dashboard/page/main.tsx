// page/: what runs in the browser. From the rest it takes types and pure tables only.
import { render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Overview } from '../../commands/board/overview.ts';
import type { TeamStatus } from '../../commands/board/status.ts';
import { ActionDialog, openAction } from './actions/dialog.tsx';
import { Activity } from './activity.tsx';
import { keepToken } from './api.ts';
import { Board } from './board.tsx';
import { keepScroll } from './keep-scroll.ts';
import { connection, followTeam, useLive } from './live.ts';
import { NeedsYou } from './needs-you.tsx';
import { place } from './place.ts';
import { MorningReport } from './report/morning-report.tsx';
import { TaskView } from './task-view.tsx';
import { Logo, TopBar } from './top-bar.tsx';
import { timezone } from './words.ts';

function SignedOut(): VNode {
  return (
    <main class="signed-out">
      <Logo />
      <h1>Open the dashboard's link</h1>
      <p class="muted">
        <code>crewtab dashboard</code> prints a link that signs you in, and a new one each time it starts.
      </p>
    </main>
  );
}

function Page(): VNode {
  const { pathname } = place.value;
  const state = connection.value;
  const { data: status, error } = useLive<TeamStatus>('/status');
  const { data: team } = useLive<Overview>('/overview');
  const main = useRef<HTMLElement>(null);
  const id = /^\/tasks\/(TASK-\d+)$/.exec(pathname)?.[1];
  const view = id ? 'task' : ['/board', '/activity'].includes(pathname) ? pathname : '/';
  const needs = error ? 1 : (status?.needsYou.length ?? 0);

  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ''}${id ? `${id} · ` : ''}crewtab`;
  }, [needs, id]);
  useEffect(() => main.current?.focus({ preventScroll: true }), [pathname]);
  useEffect(() => {
    timezone.value = team?.timezone;
  }, [team?.timezone]);

  if (state === 'signed-out') return <SignedOut />;
  return (
    <>
      <TopBar view={view} status={status} connection={state} />
      <main ref={main} tabIndex={-1} class={state}>
        {(view === '/' || (view === '/board' && needs > 0)) && (
          <NeedsYou status={status} error={error} few={view === '/' ? 10 : 2} />
        )}
        {view === '/' && team && status?.unreadable === false && <MorningReport team={team} status={status} />}
        {view === '/board' && <Board team={team} status={status} />}
        {view === '/activity' && <Activity />}
        {id && <TaskView key={id} id={id} team={team} />}
        {team && <p class="zone">Times and days are in the team's zone, {team.timezone}.</p>}
      </main>
    </>
  );
}

/** A dialog, with what is typed in it, outlasts a restart of the server. */
function App(): VNode {
  const action = openAction.value;
  return (
    <>
      <Page />
      {action && <ActionDialog action={action} />}
    </>
  );
}

void keepToken().then(followTeam);
keepScroll();
render(<App />, document.body.appendChild(document.createElement('div')));
