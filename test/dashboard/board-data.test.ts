import { expect, test } from 'vitest';
import { graph } from '../../src/commands/board/graph.ts';
import { lanes } from '../../src/commands/board/lanes.ts';
import { inProcess } from '../support/runtime.ts';
import { makeTeam } from '../support/team.ts';

function read(queue: string, command, input = {}) {
  const { root } = makeTeam({ files: { 'queues/sage/TASK_QUEUE.md': queue } });
  return inProcess(root).runAs({ kind: 'owner' }, command, input);
}

test('a search passes over accents, and puts matches in the title first', async () => {
  const queue = `## TASK-1: Book a train\n- **Priority**: 1\n- **Description**: To ZURICH\n
## TASK-2: Open in Zürich\n\n## TASK-3: Open in Bern\n`;
  for (const search of ['zurich', 'Zu\u0308rich']) {
    const [{ cells }] = (await read(queue, lanes, { search, agent: 'sage', status: 'queued' })).lanes;
    expect(cells[0].cards.map(({ id }) => id)).toEqual(['TASK-2', 'TASK-1']);
  }
});

test('in a graph that is cut short, each card still tells all that it waits on', async () => {
  const chain = Array.from({ length: 200 }, (_, at) => `## TASK-${at + 1}: Link\n- **Depends On**: TASK-${at + 2}\n\n`);
  const { nodes, more } = await read(`${chain.join('')}## TASK-201: End\n`, graph);
  expect([nodes.length, more]).toEqual([120, 80]);
  expect(nodes.map((node) => [...node.dependsOn, ...node.alsoWaitsOn])).toEqual(
    nodes.map((_, at) => [`TASK-${at + 2}`]),
  );
  expect(nodes.at(-1).alsoWaitsOn).toEqual(['TASK-121']);
});
