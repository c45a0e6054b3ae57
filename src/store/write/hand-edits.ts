import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../../os/files.ts';
import { crewtabFor, OWNER } from '../../task/actor.ts';
import { isReleased } from '../../task/dependencies.ts';
import { alertNotice, unblockNotice } from '../../task/notices.ts';
import { isKeptInDoubt, type Task } from '../../task/task.ts';
import { queueAgent, queuePath } from '../files/layout.ts';
import { loadQueueFormat } from '../files/queue-files.ts';
import { EditedMeanwhile } from '../git/commit.ts';
import { listIds } from '../git/commit-message.ts';
import { personIdentity, textAt } from '../git/repository.ts';
import { CHANGE_TRAILER, HAND_EDIT } from '../git/trailers.ts';
import { numbersForNew } from '../read/new-tasks.ts';
import { ACCEPTED_TRAILER, BY_HAND, fingerprint } from '../read/queue-history.ts';
import { assumeSaves, markAccepted, tasksInSession, type WeighedSave, weighSaves } from '../read/saves.ts';
import { secretInEdit } from '../read/secrets.ts';
import type { Transaction } from './transaction.ts';

interface Edited {
  id: string;
  before: Task | undefined;
  after: Task | undefined;
}

/** An editor that writes in place passes through every length, so a save must have lasted this long. */
const SAVE_TIME_MS: number = 200;

async function awaitWholeSave({ files }: Transaction, path: string): Promise<void> {
  const file = join(files.root, path);
  const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (Math.abs(age) < SAVE_TIME_MS) await sleep(SAVE_TIME_MS - age);
  if (readText(file) !== files.read(path)) throw new EditedMeanwhile(path);
}

async function editsBetween(tx: Transaction, { agent, path }: WeighedSave, texts: string[]): Promise<Edited[]> {
  const { tasksIn } = await loadQueueFormat();
  const around = { place: { agent, path }, cache: tx.queues.blocksOf(path) };
  const [before, after] = texts.map((text) => tasksIn(text, around));
  const content = (task: Task | undefined): string => JSON.stringify({ ...task, line: 0 });
  return [...new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])]
    .map((id) => ({ id, before: before?.get(id), after: after?.get(id) }))
    .filter((edit) => content(edit.before) !== content(edit.after));
}

/** A dependant typed as `queued` needs no write when a person completes what it waited on, but is still announced. */
function unblockNotices(tx: Transaction, edits: Edited[]): string[] {
  const inSession = tasksInSession(tx.team.root);
  return edits.flatMap(({ id, before, after }) => {
    if (after?.status !== 'completed' || !before || before.status === 'completed' || inSession.has(id)) return [];
    const waiting = tx.board.tasks.filter((task) => task.status === 'queued' && task.dependsOn.includes(id));
    return waiting.filter((task) => isReleased(task, tx.board.statusOf)).map((task) => unblockNotice(task, after));
  });
}

async function numberNewTasks(tx: Transaction): Promise<void> {
  const ids: string[] = [];
  if (tx.board.unnumbered.length === 0) return;
  const { byPath, count } = await numbersForNew(tx.files, tx.queues, tx.board, await tx.takeNumbers(0));
  await tx.takeNumbers(count);
  for (const [path, numbers] of byPath) {
    await tx.splice(path, (format, text, blocks) => {
      const numbered = format.numberTasks(text, numbers, blocks);
      ids.push(...numbered.ids);
      return numbered.text;
    });
  }
  await tx.commit({ actor: OWNER, what: `${listIds(ids)}: numbered`, trailers: ids.map((id) => ['Task', id]) });
}

async function commitSaves(tx: Transaction, paths: string[], saves: WeighedSave[]): Promise<void> {
  const author = await personIdentity(tx.team.root, 'AUTHOR');
  const edits = await Promise.all(saves.map((save) => editsBetween(tx, save, [save.committed, save.text])));
  const ids = [...new Set(edits.flat().map(({ id }) => id))];
  const subject = `${listIds(ids.length > 0 ? ids : paths)}: ${BY_HAND} (${author.name})`;
  const accepted = saves.filter(({ text, saved }) => text === saved);
  const trailers: [string, string][] = [
    ...ids.map((id): [string, string] => ['Task', id]),
    ...unblockNotices(tx, edits.flat()).map((text): [string, string] => ['Notice', text]),
    ...accepted.map(({ saved }): [string, string] => [ACCEPTED_TRAILER, fingerprint(saved)]),
    [CHANGE_TRAILER, HAND_EDIT],
  ];
  await tx.commitAs(author, { subject, trailers }, [], paths);
}

/** Until this commit is made, the history still shows the save as unweighed, so a crash before it changes nothing. */
async function commitMerges(tx: Transaction, saves: WeighedSave[]): Promise<void> {
  const edits = await Promise.all(saves.map((save) => editsBetween(tx, save, [save.saved, save.text])));
  const ids = [...new Set(edits.flat().map(({ id }) => id))];
  for (const { path, text, told } of saves) {
    tx.files.write(path, text);
    for (const line of told) tx.notify(alertNotice(`${path}: ${line}`));
  }
  const told = saves.flatMap((save) => save.told);
  const atGate = told.length > 0 && saves.every((save) => save.told.length === (save.keptInReview ?? 0));
  await tx.commit({
    actor: crewtabFor('crewtab'),
    what: `${listIds(ids.length > 0 ? ids : saves.map(({ path }) => path))}: ${atGate ? 'kept in review' : 'merged with a save from an older copy'}`,
    trailers: ids.map((id) => ['Task', id]),
  });
}

/** A task that was kept in doubt after a cut turns out to have been moved, once it is pasted into another queue. */
async function finishMoves(tx: Transaction): Promise<void> {
  const doubled = tx.board.problems.some(({ task }) => task !== undefined && tx.board.unusable.has(task));
  if (!doubled) return;
  const agents = tx.team.settings.agents.filter((agent) => !tx.board.unreadable.has(agent));
  const queues = await Promise.all(agents.map((agent) => tx.queues.parse({ agent, path: queuePath(agent) })));
  const copies = queues.flatMap(({ tasks }) => tasks).filter(({ id }) => tx.board.unusable.has(id));
  for (const kept of copies.filter(isKeptInDoubt)) {
    const [pasted, ...more] = copies.filter((task) => task.id === kept.id && task !== kept);
    if (!pasted || more.length > 0 || pasted.agent === kept.agent || isKeptInDoubt(pasted)) continue;
    if (pasted.completedAt !== kept.completedAt || pasted.title !== kept.title) continue;
    await tx.splice(kept.path, (format, text, blocks) => format.cutTasks(text, [kept.id], blocks).text);
    await tx.commit({ actor: OWNER, task: kept.id, what: `assigned to ${pasted.agent}` });
  }
}

/** An edit that holds a secret stays on the disk. A queue is held as any distrusted one. */
async function withholdSecrets(tx: Transaction, dirty: string[]): Promise<void> {
  const { root } = tx.team;
  for (const path of dirty.filter((path) => queueAgent(path) === null)) {
    const committed = (await textAt(root, 'HEAD', path)) ?? '';
    const reason = await secretInEdit(root, committed, tx.files.read(path) ?? '');
    if (reason !== null) tx.withheld.set(path, committed);
  }
}

/**
 * Commits what people have saved, by itself and under their name, and then puts back what a save from an old copy
 * lacks. A save that cannot be trusted is left as it is.
 */
export async function commitHandEdits(tx: Transaction, dirty: string[]): Promise<void> {
  const { root } = tx.team;
  await Promise.all(dirty.map((path) => awaitWholeSave(tx, path)));
  const saves = await weighSaves(
    tx,
    dirty.flatMap((path) => queueAgent(path) ?? []),
  );
  const trusted = saves.filter(({ distrust }) => distrust === null);
  const merged = trusted.filter(({ text, saved }) => text !== saved);
  for (const [agent, reason] of assumeSaves(tx, saves)) tx.distrusted.set(agent, reason);
  if (merged.length > 0 || tx.distrusted.size > 0) await tx.reread();

  await withholdSecrets(tx, dirty);
  const whole = dirty.filter(
    (path) => !tx.withheld.has(path) && !saves.some((save) => save.path === path && save.distrust !== null),
  );
  if (whole.length > 0)
    await commitSaves(
      tx,
      whole,
      trusted.filter(({ path }) => dirty.includes(path)),
    );
  if (merged.length > 0) await commitMerges(tx, merged);
  for (const { path, text } of trusted) markAccepted(root, path, text);
  await finishMoves(tx);
  await numberNewTasks(tx);
}
