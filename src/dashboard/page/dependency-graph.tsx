import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Graph, GraphNode } from '../../commands/board/graph.ts';
import { CARD, layOut, pathThrough } from './graph-layout.ts';
import { useLive } from './live.ts';
import { Panel, StatusName, Trouble } from './parts.tsx';
import { taskLink } from './place.ts';
import { counted } from './words.ts';

const ZOOM = { least: 0.1, most: 2, step: 1.25, legible: 0.7 };
const TALLEST: number = 520;
const TIP = { viewBox: '0 0 8 8', refX: 8, refY: 4, markerWidth: 5, markerHeight: 5, orient: 'auto' };

function CardText({ id, title, agent, status, dependsOn, alsoWaitsOn }: GraphNode): VNode {
  const all = [...dependsOn, ...alsoWaitsOn];
  return (
    <>
      <span class="meta">
        <span>{[id, agent].filter(Boolean).join(' · ')}</span> {status && <StatusName status={status} />}
      </span>
      <span class="title">{title ?? (status ? 'Archived' : 'Unknown or unreadable')}</span>
      {alsoWaitsOn.length > 0 && <span class="beyond">waits on {alsoWaitsOn.length} not shown</span>}
      {all.length > 0 && <span class="unseen">Waits on {all.join(', ')}</span>}
    </>
  );
}

function Drawing({ nodes, loops }: Graph): VNode {
  const shape = JSON.stringify(nodes.map(({ id, dependsOn }) => [id, dependsOn]));
  const { width, height, corners, arrows } = useMemo(() => layOut(nodes), [shape]);
  const frame = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  const [pointedAt, pointAt] = useState<string | null>(null);
  const zoomTo = (size: number): void => setZoom(Math.min(ZOOM.most, Math.max(ZOOM.least, size)));
  const fitting = (): number => Math.min(1, (frame.current?.clientWidth ?? width) / width, TALLEST / height);
  useLayoutEffect(() => zoomTo(Math.max(ZOOM.legible, fitting())), []);
  const inLoop = new Set(loops.flatMap((loop) => loop.flatMap((id, at) => [id, `${id} ${loop[at + 1]}`])));
  return (
    <>
      <div class="actions">
        <button type="button" aria-label="Zoom out" onClick={() => zoomTo(zoom / ZOOM.step)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoomTo(zoom * ZOOM.step)}>
          +
        </button>
        <button type="button" onClick={() => zoomTo(fitting())}>
          Fit
        </button>
      </div>
      <div ref={frame} class="graph" style={{ maxHeight: `${TALLEST}px` }}>
        <div style={{ zoom: String(zoom), width: `${width}px` }}>
          <svg width={width} height={height} stroke-width={Math.max(1.4, 0.9 / zoom)} aria-hidden="true">
            {['plain', 'loop'].map((look) => (
              <marker key={look} id={`tip-${look}`} class={look} {...TIP}>
                <path d="M0 0 8 4 0 8z" />
              </marker>
            ))}
            {arrows.map(({ from, to, points }) => {
              const look = inLoop.has(`${to} ${from}`) ? 'loop' : 'plain';
              const isFaint = pointedAt !== null && pointedAt !== from && pointedAt !== to;
              return (
                <path
                  key={`${from} ${to}`}
                  class={`edge ${look} ${isFaint ? 'faint' : ''}`}
                  d={pathThrough(points)}
                  marker-end={`url(#tip-${look})`}
                />
              );
            })}
          </svg>
          {nodes.map((node) => {
            const { x = 0, y = 0 } = corners.get(node.id) ?? {};
            return (
              <a
                key={node.id}
                class={inLoop.has(node.id) ? 'card node loop' : 'card node'}
                href={taskLink(node.id)}
                style={{ left: `${x}px`, top: `${y}px`, width: `${CARD.width}px`, height: `${CARD.height}px` }}
                onPointerEnter={() => pointAt(node.id)}
                onPointerLeave={() => pointAt(null)}
                onFocus={() => pointAt(node.id)}
                onBlur={() => pointAt(null)}
              >
                <CardText {...node} />
              </a>
            );
          })}
        </div>
      </div>
    </>
  );
}

export function DependencyGraph(): VNode {
  const { data, error } = useLive<Graph>('/graph');
  const aside = data && data.more > 0 && `The most urgent. ${counted(data.more, 'more waiting task')} not shown`;
  return (
    <Panel title="What waits on what" aside={aside}>
      <Trouble text={error} />
      {data?.loops.slice(0, 3).map((loop) => (
        <p key={loop.join()} class="trouble">
          <strong>A loop, so none of these can start:</strong> {loop.slice(0, 12).join(' waits on ')}
          {loop.length > 12 && '…'}
        </p>
      ))}
      {data && (data.nodes.length > 0 ? <Drawing {...data} /> : <p class="muted">No open task waits on another.</p>)}
    </Panel>
  );
}
