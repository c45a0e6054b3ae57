import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { TaskHistory } from '../../commands/audit/history.ts';
import type { Diff } from '../../commands/board/diff.ts';
import type { Log } from '../../commands/board/logs.ts';
import { dollars } from '../../task/money.ts';
import { type Live, useLive } from './live.ts';
import { Panel, Trouble } from './parts.tsx';
import { eventText, moment } from './words.ts';

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
const MOST_EVENTS: number = 100;
const MOST_LOG_CHARACTERS: number = 60_000;

function FilePatch({ patch }: { patch: string }): VNode {
  const [first = '', ...lines] = patch.trimEnd().split('\n');
  const start = lines.findIndex((line) => line.startsWith('@@'));
  // A new mode, a rename or a binary file is told only in these lines, and a reviewer must see it.
  const head = lines.slice(0, start === -1 ? undefined : start).filter((line) => !/^(index|---|\+\+\+) /.test(line));
  return (
    <details class="patch" open>
      <summary>{first.replace(/^diff --git a\/(.*) b\/\1$/, '$1').replace(/^diff --git /, '')}</summary>
      <pre>
        <code>
          {head.length > 0 && <span class="hunk">{head.join('\n')}</span>}
          {(start === -1 ? [] : lines.slice(start)).map((line, at) => (
            <span key={at} class={LINE_KINDS[line.charAt(0)]}>
              {line}
            </span>
          ))}
        </code>
      </pre>
    </details>
  );
}

export function Changes({ id }: { id: string }): VNode | null {
  const { data, error } = useLive<Diff>(`/tasks/${id}/diff`);
  if (data === null && error === null) return null;
  const { patch = '', merged = null, files = [] } = data ?? {};
  const [summary = '', ...patches] = patch.split(/(?<=\n)(?=diff --git )/);
  const totals = summary.trim().split('\n').at(-1)?.trim();
  const none = merged ? `See them in the project's history: git log --patch ${merged}` : 'No file has changed.';
  return (
    <Panel title="Changes" aside={[totals, merged && `merged as ${merged.slice(0, 7)}`].filter(Boolean).join(' · ')}>
      <Trouble text={error} />
      {summary !== '' && <pre>{summary.trimEnd().replace(/\n.*$/, '')}</pre>}
      {patches.map((text) => (
        <FilePatch key={text.split('\n', 1)[0]} patch={text} />
      ))}
      {files.length > 0 && <pre>{files.join('\n')}</pre>}
      {data && patch === '' && files.length === 0 && <p class="muted">{none}</p>}
    </Panel>
  );
}

export function SessionLog({ id }: { id: string }): VNode | null {
  const { data, error } = useLive<Log[]>(`/logs?of=${id}&last=3`, 'logs');
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  const text = (data ?? []).map((log) => log.text).join('\n');
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  if (text === '' && error === null) return null;
  const isRunning = data?.some(({ running }) => running);
  return (
    <Panel title="Log" aside={isRunning ? 'Live' : 'The latest sessions'}>
      <Trouble text={error} />
      <pre
        ref={box}
        class="log"
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          isAtEnd.current = scrollHeight - scrollTop - clientHeight < 30;
        }}
      >
        {text.slice(-MOST_LOG_CHARACTERS)}
      </pre>
    </Panel>
  );
}

export function Timeline({ id, data, error }: Live<TaskHistory> & { id: string }): VNode {
  const events = data?.events ?? [];
  return (
    <Panel title="Timeline" aside={events.length > MOST_EVENTS && `The last ${MOST_EVENTS}`}>
      {data === null && <p class="muted">{error?.split('\n')[0]}</p>}
      <ol class="timeline">
        {events.slice(-MOST_EVENTS).map(({ commit, at, by, what, usd }) => (
          <li key={commit}>
            {eventText(what, id, by)}
            <span class="muted">
              {by} · {moment(at)}
              {usd !== null && ` · ${usd === 'unknown' ? 'cost unknown' : dollars(usd)}`}
            </span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
