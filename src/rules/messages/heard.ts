// What is said of a task while no session is on it. The commit that claims, submits or approves it names what its
// maker had before them, so whatever else the task holds later is unread.
import * as z from 'zod/mini';
import { describeMessages, quoted } from '../../format/inbox.ts';
import { hashOf } from '../../store/files/cache.ts';
import { addHeard, lastHeard } from '../../store/history/heard.ts';
import { textHashOf } from '../../store/history/provenance.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import type { Team } from '../../store/read/team.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { APPROVING } from '../../task/github-seen.ts';
import { commentsFor } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { unreadMessages } from './send.ts';

interface Said {
  key: string;
  words: string;
}

const keyOf = (...parts: unknown[]): string => hashOf(JSON.stringify(parts)).slice(0, 8);

/** Its text, and people's comments on it and on its goal. What a person says in approving it on GitHub asks for nothing. */
function saidOf(team: Team, task: Task, tasks: Task[]): Said[] {
  const { id, title, description, criteria, verify, notes } = task;
  const items = [...criteria, ...verify.map((command) => `Verify: ${command}`)].map((item) => `- ${item}`);
  const text = [title, description, ...items, notes].filter(Boolean).join('\n');
  const others = [...team.settings.agents, 'crewtab'];
  return [
    { key: textHashOf({ ...task, summary: null }), words: `${id} was edited. It now reads:\n${quoted(text)}` },
    ...commentsFor(task, tasks)
      .filter(({ by }) => by === null || !(others.includes(by) || by.endsWith(APPROVING)))
      .map(({ at, by, text, on }) => ({
        key: keyOf(at, by, text.replace(/\s+/g, ' ')),
        words: `A comment on ${on}${by ? ` from ${by}` : ''}:\n${quoted(text)}`,
      })),
  ];
}

function ownersMessages(view: View, agent: string): Said[] {
  const messages = unreadMessages(view, agent).filter(({ from }) => from === 'owner');
  return messages.map((message) => ({ key: keyOf(message.text), words: describeMessages([message]) }));
}

/** In the next commit. An outside agent finds its messages where it finds its task, so its claim covers those too. */
export function recordHeard(tx: Transaction, task: Task, isClaim: boolean): void {
  const keys = [...saidOf(tx.team, task, tx.board.tasks), ...(isClaim ? ownersMessages(tx, task.agent) : [])].map(
    ({ key }) => key,
  );
  addHeard(tx, task.id, keys);
}

/** For a comment that asks nothing of the author, such as why a submission may now go on. */
export async function passOverComment(tx: Transaction, before: Task, after: Task): Promise<void> {
  const heard = await lastHeard(tx.team.root, after.id);
  const earlier = saidOf(tx.team, before, []).map(({ key }) => key);
  const added = saidOf(tx.team, after, []).flatMap(({ key }) => (earlier.includes(key) ? [] : key));
  if (heard !== null) addHeard(tx, after.id, [...heard, ...added]);
}

async function unheard(root: string, id: string, said: Said[]): Promise<Said[]> {
  const heard = await lastHeard(root, id);
  return heard === null ? [] : said.filter(({ key }) => !heard.includes(key));
}

const inWords = (said: Said[]): string => said.map(({ words }) => words).join('\n\n');

/** What neither the author nor an approver of a submission has read. Null if there is nothing. */
export async function saidSinceSubmission(team: Team, task: Task, tasks: Task[]): Promise<string | null> {
  return inWords(await unheard(team.root, task.id, saidOf(team, task, tasks))) || null;
}

/** An outside agent's `done` is refused once with what has come since its claim. */
export async function refuseIfSaidSinceClaim(view: View, task: Task): Promise<void> {
  const { root } = view.team;
  const note = `told/${task.id}`;
  const told = readNote(root, note, z.array(z.string())) ?? [];
  const said = await unheard(root, task.id, [
    ...saidOf(view.team, task, view.board.tasks),
    ...ownersMessages(view, task.agent),
  ]);
  const unread = said.filter(({ key }) => !told.includes(key));
  writeNote(root, note, unread.length === 0 ? null : said.map(({ key }) => key));
  if (unread.length === 0) return;
  const cause = `Not yet. This came for you while you worked.\n\n${inWords(unread)}\n`;
  throw new Refusal(cause, ['Act on it, then call done again.'], 'conflict');
}
