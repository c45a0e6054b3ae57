// page/: what runs in the browser. From the rest it takes types and pure tables only.
import { render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { TeamStatus } from '../../commands/board/status.ts';
import { ActionDialog } from './action-dialog.tsx';
import { openAction } from './actions.ts';
import { Activity } from './activity.tsx';
import { keepToken } from './api.ts';
import { Board } from './board.tsx';
import { connection, followTeam, useLive } from './live.ts';
import { NeedsYou } from './needs-you.tsx';
import { place } from './place.ts';
import { TaskView } from './task-view.tsx';
import { Logo, TopBar } from './top-bar.tsx';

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

function App(): VNode {
  const { pathname } = place.value;
  const [state, action] = [connection.value, openAction.value];
  const { data: status, error } = useLive<TeamStatus>('/status');
  const main = useRef<HTMLElement>(null);
  const id = /^\/tasks\/(TASK-\d+)$/.exec(pathname)?.[1];
  const view = id ? 'task' : pathname === '/activity' ? 'activity' : 'board';
  const needs = error ? 1 : (status?.needsYou.length ?? 0);

  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ''}${id ? `${id} · ` : ''}crewtab`;
  }, [needs, id]);
  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [pathname]);

  if (state === 'signed-out') return <SignedOut />;
  return (
    <>
      <TopBar view={view} status={status} connection={state} />
      <main ref={main} tabIndex={-1} class={state}>
        {id && <TaskView key={id} id={id} />}
        {view === 'activity' && <Activity />}
        {view === 'board' && <NeedsYou status={status} error={error} />}
        {view === 'board' && <Board status={status} />}
      </main>
      {action && <ActionDialog action={action} />}
    </>
  );
}

keepToken();
void followTeam();
render(<App />, document.body.appendChild(document.createElement('div')));
