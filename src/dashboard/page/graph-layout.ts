import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';

export const CARD = { width: 216, height: 58 };
/** An arrow that points backwards meets its cards lower, or a loop of two would look like one arrow. */
const BACKWARD_DROP: number = 16;
const MARGIN: number = 10;

export interface Arrow {
  /** What is waited on, and who waits. */
  from: string;
  to: string;
  /** From one card's side to the other's. It is level while it passes a column, and bends only between columns. */
  points: Point[];
}

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each card. */
  corners: Map<string, Point>;
  arrows: Arrow[];
}

function route(from: Point, lanes: Point[], to: Point): Point[] {
  const isForward = to.x > from.x;
  const half = (isForward ? CARD.width : -CARD.width) / 2;
  const drop = isForward ? 0 : BACKWARD_DROP;
  return [
    { x: from.x + half, y: from.y + drop },
    ...lanes.flatMap(({ x, y }) => [
      { x: x - half, y },
      { x: x + half, y },
    ]),
    { x: to.x - half, y: to.y + drop },
  ];
}

/** The size that dagre gives leaves out an arrow that runs above or below every card. */
function framed(corners: [string, Point][], arrows: Arrow[]): Layout {
  const points = [
    ...corners.flatMap(([, { x, y }]) => [
      { x, y },
      { x: x + CARD.width, y: y + CARD.height },
    ]),
    ...arrows.flatMap((arrow) => arrow.points),
  ];
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs) - MARGIN, Math.min(...ys) - MARGIN];
  const moved = ({ x, y }: Point): Point => ({ x: x - left, y: y - top });
  return {
    width: Math.max(...xs) + MARGIN - left,
    height: Math.max(...ys) + MARGIN - top,
    corners: new Map(corners.map(([id, corner]) => [id, moved(corner)])),
    arrows: arrows.map((arrow) => ({ ...arrow, points: arrow.points.map(moved) })),
  };
}

/** A task stands to the right of what it waits on. */
export function layOut(tasks: { id: string; dependsOn: string[] }[]): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 16, edgesep: 12, ranksep: 72 });
  const links = tasks.flatMap(({ id, dependsOn }) =>
    dependsOn.filter((other) => other !== id).map((other) => ({ from: other, to: id })),
  );
  for (const { id } of tasks) graph.setNode(id, { ...CARD });
  for (const { from, to } of links) graph.setEdge(from, to, {});
  layout(graph);

  const centreOf = (id: string): Point => ({ x: graph.node(id).x ?? 0, y: graph.node(id).y ?? 0 });
  const columns = new Set(tasks.map(({ id }) => Math.round(centreOf(id).x)));
  const arrows = links.map(({ from, to }): Arrow => {
    const lanes = (graph.edge(from, to).points ?? []).slice(1, -1).filter(({ x }) => columns.has(Math.round(x)));
    return { from, to, points: route(centreOf(from), lanes, centreOf(to)) };
  });
  const corners = tasks.map(({ id }): [string, Point] => {
    const { x, y } = centreOf(id);
    return [id, { x: x - CARD.width / 2, y: y - CARD.height / 2 }];
  });
  return framed(corners, arrows);
}

/** For an SVG path. Each bend stays within the box of its two ends. */
export function pathThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const last = points[at - 1];
    if (last === undefined) return `M${x} ${y}`;
    const middle = (last.x + x) / 2;
    return `C${middle} ${last.y} ${middle} ${y} ${x} ${y}`;
  });
  return steps.join(' ');
}
