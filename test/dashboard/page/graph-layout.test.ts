import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CARD, layOut } from '../../../src/dashboard/page/graph-layout.ts';

function check(waits: number[][]) {
  const tasks = waits.map((others, at) => ({ id: `TASK-${at}`, dependsOn: others.map((other) => `TASK-${other}`) }));
  const { corners, arrows, width, height } = layOut(tasks);
  expect(arrows).toHaveLength(waits.flatMap((others, at) => others.filter((other) => other !== at)).length);
  const faults = arrows.flatMap(({ from, to, points }) => {
    const touches = (id: string, { x, y }) => {
      const corner = corners.get(id);
      return (
        Math.abs(Math.abs(x - corner.x - CARD.width / 2) - CARD.width / 2) < 1 &&
        y > corner.y &&
        y < corner.y + CARD.height
      );
    };
    const crossed = [...corners].filter(([, card]) =>
      points.slice(1).some((end, at) => {
        const [xs, ys] = [
          [points[at].x, end.x],
          [points[at].y, end.y],
        ];
        const overlaps = (span: number[], start: number, size: number) =>
          Math.max(...span) > start + 1 && Math.min(...span) < start + size - 1;
        return overlaps(xs, card.x, CARD.width) && overlaps(ys, card.y, CARD.height);
      }),
    );
    const isInside = points.every(({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height);
    const isRight = isInside && touches(from, points[0]) && touches(to, points.at(-1)) && crossed.length === 0;
    return isRight ? [] : [`${from} to ${to}`];
  });
  expect(faults).toEqual([]);
}

test('an arrow that skips a column passes no card', () => check([[], [0], [], [2], [3, 0]]));

test('every arrow joins its own two cards and runs behind none, in loops too', () => {
  const teams = fc
    .integer({ min: 1, max: 40 })
    .chain((size) =>
      fc.array(fc.uniqueArray(fc.nat(size - 1), { maxLength: 2 }), { minLength: size, maxLength: size }),
    );
  fc.assert(fc.property(teams, check), { seed: 7, numRuns: 40 });
});
