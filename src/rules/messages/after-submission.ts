// No session reads its agent's inbox for work that is submitted, but that work does not merge over a comment.
import { readInbox } from '../../format/inbox.ts';
import { personIdentity, textAt } from '../../store/git/repository.ts';
import { lastHeardIn } from '../../store/history/heard.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { OWNER } from '../../task/actor.ts';
import { isGoal } from '../../task/goal.ts';
import { readTaskId, type Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { isolated } from '../isolate.ts';
import type { Runtime } from '../runtime.ts';
import { inboxPath, isInboxUsable } from './send.ts';

/** Blocked work that was submitted goes back to the gate, and not to its author. */
const awaitsMerge = (task: Task): boolean =>
  !isGoal(task) &&
  (task.status === 'in-review' || (task.status === 'blocked' && (task.commit ?? task.waiting) !== null));

export const tasksNamedIn = (text: string): string[] =>
  [...text.matchAll(/\btask[ _#-]*\d+/gi)].flatMap(([spelling]) => readTaskId(spelling) ?? []);

/** The owner's words become a comment on the submissions that they are `about`. Returns the agent's other ones. */
export async function commentOnSubmitted(
  tx: Transaction,
  agent: string,
  about: string[],
  { by, text, now }: { by: string; text: string; now: number },
): Promise<string[]> {
  const submitted = tx.board.tasks.filter((task) => task.agent === agent && awaitsMerge(task)).map(({ id }) => id);
  for (const id of submitted)
    if (about.includes(id) && !tx.board.faulty.has(id)) await tx.comment(id, { at: timestamp(now), by, text });
  return submitted.filter((id) => !about.includes(id));
}

const bare = (line: string): string => line.replace(/[\s\0\uFFFD]+/g, '');

const typedLines = (inbox: string | null): string[] =>
  readInbox(inbox).flatMap(({ at, text }) => (at === null ? text.split(/\n+/) : []));

async function typedSinceHeard({ files }: Transaction, { id, agent, comments }: Task): Promise<string> {
  const said = comments.flatMap(({ text }) => text.split('\n').map(bare));
  const typed = typedLines(files.read(inboxPath(agent))).filter((line) => bare(line) && !said.includes(bare(line)));
  const heardIn = typed.length === 0 ? null : await lastHeardIn(files.root, id);
  if (heardIn === null) return '';
  const earlier = typedLines(await textAt(files.root, heardIn, inboxPath(agent)));
  return typed.filter((line) => !earlier.includes(line)).join('\n');
}

/** Whoever types into an inbox cannot be asked what it is about, so text that names no task is about them all. */
export async function commentTypedText(runtime: Runtime, tx: Transaction): Promise<void> {
  for (const task of tx.board.tasks.filter(awaitsMerge)) {
    const { id, agent } = task;
    if (tx.board.faulty.has(id) || tx.withheld.has(inboxPath(agent)) || !isInboxUsable(tx, agent)) continue;
    const text = await typedSinceHeard(tx, task);
    const named = tasksNamedIn(text);
    if (text === '' || (named.length > 0 && !named.includes(id))) continue;
    await isolated(runtime, tx, `What was typed in ${inboxPath(agent)} is not yet a comment on ${id}`, async () => {
      const { name } = await personIdentity(runtime.root, 'AUTHOR');
      await tx.comment(id, { at: timestamp(runtime.now()), by: name, text });
      await tx.commit({ actor: OWNER, task: id, what: 'comment from the inbox', body: text });
    });
  }
}
