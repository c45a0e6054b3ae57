import type { VNode } from 'preact';
import { describeCost, describeCounted } from '../../commands/board/stats-words.ts';
import type { TeamStatus } from '../../commands/board/status.ts';
import { dollars } from '../../task/money.ts';
import { ActionButton } from './actions/dialog.tsx';
import { pause, resume } from './actions/on-team.ts';
import type { Connection } from './live.ts';
import { Meter } from './parts.tsx';
import { counted } from './words.ts';

export function Logo(): VNode {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <rect width="24" height="24" rx="6" />
      <path d="M6.5 7.5h7M9.5 12h8M6.5 16.5h5" />
    </svg>
  );
}

function Spend(spending: TeamStatus['spending']): VNode {
  const { countedUsd, limitUsd, unknownCalls } = spending;
  const share = countedUsd / (limitUsd || 1);
  const unknown = unknownCalls > 0 ? `, ${counted(unknownCalls, 'call')} of unknown cost` : '';
  return (
    <div class="spend">
      <span>
        <strong>{describeCost(spending)}</strong> of {dollars(limitUsd)} in 24 h{unknown}
        {describeCounted(spending, countedUsd)}
      </span>
      <Meter share={share} isNear={share >= 0.8} />
    </div>
  );
}

const PAGES: Record<string, string> = { '/': 'Report', '/board': 'Board', '/activity': 'Activity' };

interface Props {
  view: string;
  status: TeamStatus | null;
  connection: Connection;
}

export function TopBar({ view, status, connection }: Props): VNode {
  const isPaused = status?.pauses.some(({ scope }) => scope === 'team');
  return (
    <header class="top">
      <div class="bar">
        <span class="brand">
          <Logo /> <span>crewtab</span>
        </span>
        <nav aria-label="Pages">
          {Object.entries(PAGES).map(([path, name]) => (
            <a key={path} href={`#${path}`} aria-current={view === path ? 'page' : undefined}>
              {name}
            </a>
          ))}
        </nav>
        {status && !status.unreadable && <Spend {...status.spending} />}
        {status && <ActionButton action={isPaused ? resume(status.pauses) : pause()} />}
      </div>
      {connection === 'lost' && (
        <p class="cut-off" role="alert">
          The dashboard's server does not answer, so this page may be out of date. Run <code>crewtab dashboard</code>{' '}
          and open its new link. The team works without it.
        </p>
      )}
    </header>
  );
}
