import type { VNode } from 'preact';
import type { Message } from '../../../format/inbox.ts';
import { ListPanel } from '../parts.tsx';
import { moment } from '../words.ts';

export function Replies({ replies, from }: { replies: Message[]; from: number }): VNode {
  const rows = replies
    .filter(({ at }) => Date.parse(at ?? '') >= from)
    .map(({ from, at, text }) => (
      <li key={`${from} ${at} ${text}`}>
        <p class="said">{text}</p>
        <span class="note muted">
          {from} · {at && moment(at)}
        </span>
      </li>
    ));
  return <ListPanel title="Replies" rows={rows} />;
}
