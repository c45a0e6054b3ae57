import * as z from 'zod/mini';
import type { QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { git } from '../../os/git.ts';
import { queuePath } from '../../store/files/layout.ts';
import { loadQueueFormat } from '../../store/files/queue-files.ts';
import { textAt } from '../../store/git/repository.ts';
import { queueAgents } from '../../store/read/board.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { taskId } from '../../task/task.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';

interface Copy {
  id: string;
  title: string;
  path: string;
  line: number;
}

async function copiesIn(tx: Transaction, places: QueuePlace[]): Promise<Copy[]> {
  const parsed = await Promise.all(places.map(async (place) => ({ ...place, ...(await tx.queues.parse(place)) })));
  return parsed.flatMap(({ path, tasks, unusable }) =>
    [...tasks, ...unusable].map(({ id, title, line }) => ({ id, title, path, line })),
  );
}

/** The copy that was there when the ID was last single. Of two that came together, the first. */
async function original({ team: { root } }: Transaction, copies: Copy[]): Promise<Copy | undefined> {
  const { parseQueue } = await loadQueueFormat();
  const paths = [...new Set(copies.map(({ path }) => path))];
  const heading = `-G^#.*[Tt][Aa][Ss][Kk][^0-9]*0*${copies[0]?.id.replace('TASK-', '')}([^0-9]|$)`;
  const commits = await git(root, ['log', '--format=%H', heading, '--', ...paths]);
  for (const commit of commits.split('\n').filter(Boolean)) {
    const then: Omit<Copy, 'line'>[] = [];
    for (const path of paths) {
      const { tasks, unusable } = parseQueue((await textAt(root, commit, path)) ?? '', { path, agent: '' });
      then.push(...[...tasks, ...unusable].filter(({ id }) => id === copies[0]?.id).map((task) => ({ ...task, path })));
    }
    const [only, ...more] = then;
    if (only === undefined || more.length > 0) continue;
    const there = copies.filter(({ path }) => path === only.path);
    return there.find(({ title }) => title === only.title) ?? there[0];
  }
  return copies[0];
}

async function renumberDoubles(tx: Transaction, places: QueuePlace[], only: string | null): Promise<string[]> {
  const copies = (await copiesIn(tx, places)).filter(({ id }) => tx.board.unusable.has(id));
  const fixed: string[] = [];
  for (const id of new Set(copies.map((copy) => copy.id))) {
    const same = copies.filter((copy) => copy.id === id);
    const archived = tx.board.archiveOf(id) !== null;
    if (same.length === 1 && !archived) continue;
    const keeper = archived ? undefined : await original(tx, same);
    for (const { path, line } of same.filter((copy) => copy !== keeper && (only ?? copy.path) === copy.path)) {
      const { renumberTask, startsTask } = await loadQueueFormat();
      if (!startsTask(tx.files.read(path) ?? '', line, tx.queues.blocksOf(path))) continue;
      const next = taskId(await tx.takeNumbers(1));
      await tx.splice(path, (_, text, blocks) => renumberTask(text, line, next, blocks));
      tx.addTrailer('Task', next);
      fixed.push(`${path}:${line}: the newer ${id} is now ${next}`);
    }
  }
  return fixed;
}

/** Returns a line for each change. */
export const fixTeam = command({
  name: 'lint --fix',
  summary: 'Mend what has one right answer',
  callers: ['owner'],
  input: z.strictObject({ path: z.nullable(z.string()) }),
  run: (context, { path: only }): Promise<string[]> =>
    change(context, async (tx) => {
      const agents = queueAgents(tx.team, tx.files).filter((agent) => !tx.board.unreadable.has(agent));
      const places = agents.map((agent) => ({ agent, path: queuePath(agent) }));
      const { fixQueue } = await loadQueueFormat();
      const fixed: string[] = [];
      for (const place of places.filter(({ path }) => (only ?? path) === path)) {
        const mended = fixQueue(tx.files.read(place.path) ?? '', place, tx.queues.blocksOf(place.path));
        if (mended.fixed.length > 0) await tx.splice(place.path, () => mended.text);
        fixed.push(...mended.fixed);
      }
      fixed.push(...(await renumberDoubles(tx, places, only)));
      await tx.commit({ actor: context.actor, what: 'mended by lint', body: fixed.join('\n') });
      return fixed;
    }),
});
