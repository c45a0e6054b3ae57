// Turns a person's message into one of the owner's commands, once.

import { change, type Relay } from '../../commands/change.ts';
import { perform } from '../../commands/command.ts';
import { answer } from '../../commands/inbox/answer.ts';
import { tell } from '../../commands/inbox/tell.ts';
import { approve } from '../../commands/tasks/approve.ts';
import { cancel } from '../../commands/tasks/cancel.ts';
import { comment } from '../../commands/tasks/comment.ts';
import { reject } from '../../commands/tasks/reject.ts';
import { unblock } from '../../commands/tasks/unblock.ts';
import { OWNER_INBOX, unreadMessages } from '../../rules/messages/send.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { wayOutOfLoop } from '../../schedule/needs.ts';
import type { Message } from '../../slack/read.ts';
import { readReply, unescapeSlack } from '../../slack/words.ts';
import { planPath } from '../../store/files/layout.ts';
import { textHashOf } from '../../store/history/provenance.ts';
import { subjectWith } from '../../store/outbox/commits.ts';
import type { Request } from '../../store/outbox/slack-state.ts';
import { liveTask, openView } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { type Actor, crewtabFor, OWNER } from '../../task/actor.ts';
import { oneLine, reviewNotice } from '../../task/notices.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { THREAD_TRAILER } from './posts.ts';
import { KINDS, stands, type TaskAsk } from './requests.ts';

type Owner = Runtime & { actor: Actor; relay: Relay };

export interface Act {
  run(owner: Owner): Promise<unknown>;
  /** Runs under the team's lock, and throws if the message no longer applies. */
  check?: Relay;
  /** Follows the commit's subject in the answer. */
  hint?: string;
}

type Verb = (owner: Owner, id: string, text: string | undefined, request: Request) => Promise<unknown>;

/** Whoever has only Slack needs a notice of the new text to reply to. */
async function askAgainIfReworded({ relay: _, ...runtime }: Owner, request: Request): Promise<void> {
  const { task: id, seen, closedAt } = request;
  const askAgain = async (tx: Transaction): Promise<void> => {
    const task = liveTask(tx, id);
    const plan = tx.files.read(planPath(id));
    if (seen === undefined || closedAt !== null || !stands(request, tx) || seen.textHash === textHashOf(task, plan))
      return;
    tx.notify(reviewNotice(task));
    await tx.commit({ actor: crewtabFor(task.agent), task: id, what: 'review asked for again' });
    if (plan !== null)
      throw new Refusal(`The plan of ${id} has changed since this was asked`, ['Reply to its new notice.']);
    const text = [task.title, task.description, ...task.criteria, task.notes].filter(Boolean).join(' — ');
    const help = [`It now reads: ${oneLine(text, 2000)}`, 'Reply to its new notice.'];
    throw new Refusal(`The text of ${id} has changed since this was asked`, help);
  };
  await change(runtime, askAgain, { post: false });
}

const approveIt: Verb = async (owner, id, text, request) => {
  await askAgainIfReworded(owner, request);
  const lines = text?.split('\n').map((line) => line.replace(/^\s*[•*-]\s+/, '').trim()) ?? [];
  const isItem = (line: string): boolean => line.includes(': ');
  const note = lines
    .filter((line) => !isItem(line))
    .join('\n')
    .trim();
  return perform(approve, owner, { id, ...request.seen, checklist: lines.filter(isItem), note: note || undefined });
};
const cancelIt: Verb = (owner, id, reason) => perform(cancel, owner, { id, reason });
const unblockIt: Verb = async (owner, id, reason) => {
  const without = wayOutOfLoop(liveTask(await openView(owner.root), id));
  return perform(unblock, owner, { id, reason, without });
};
const rejectIt: Verb = (owner, id, reason, { seen }) => {
  if (reason === undefined) throw new Refusal('A rejection needs its reason', ['Example: reject: it has no test']);
  return perform(reject, owner, { id, reason, commit: seen?.commit });
};

/** What is said in a question's thread after its answer still reaches the agent, and answers nothing else. */
async function answerIt(owner: Owner, request: Request, text: string): Promise<unknown> {
  const view = await openView(owner.root);
  const asked = unreadMessages(view, OWNER_INBOX).find(({ id }) => id === request.pin);
  if (asked && asked.kind !== 'note' && !stands(request, view))
    return perform(tell, owner, { agent: asked.from, text: `${text}\n\nIn reply to: ${oneLine(asked.text, 500)}` });
  return perform(answer, owner, { question: request.pin, text });
}

const VERBS: Record<TaskAsk, Map<string | null, Verb>> = {
  escalation: new Map(Object.entries({ unblock: unblockIt, cancel: cancelIt })),
  review: new Map(Object.entries({ approve: approveIt, approved: approveIt, reject: rejectIt, cancel: cancelIt })),
};

export function directiveAct(agent: string, text: string): Act {
  return { run: (owner) => perform(tell, owner, { agent, text }), hint: `${agent} reads it at its next heartbeat.` };
}

/** A reply with none of the words is kept as a comment, which moves nothing and costs nothing. */
export function replyAct(request: Request, raw: string): Act {
  const { kind, task: id } = request;
  if (kind === 'question') {
    const text = unescapeSlack(raw.replace(/^\s*<@[^>]*>/, ''));
    return { run: (owner) => answerIt(owner, request, text) };
  }
  const check: Relay = (tx) => {
    const task = liveTask(tx, id);
    if (request.closedAt !== null || !stands(request, tx))
      throw new Refusal(`${id} has changed since this was asked, and is ${task.status} now`);
  };
  const { word, rest } = readReply(raw);
  const verb = VERBS[kind].get(word);
  if (verb) return { check, run: (owner) => verb(owner, id, rest || undefined, request) };
  const run = (owner: Owner): Promise<unknown> => perform(comment, owner, { id, text: unescapeSlack(raw) });
  return { check, run, hint: `The task still waits. ${KINDS[kind].hint}` };
}

const MESSAGE_TRAILER: string = 'Slack-Message';

/** Returns the answer. The commit names the message, so not even a crash makes it count twice. */
export async function actOnce(runtime: Runtime, channel: string, message: Message, act: Act): Promise<string> {
  const mark = `${channel} ${message.ts}`;
  const done = async (): Promise<string | null> => {
    const subject = await subjectWith(runtime.root, MESSAGE_TRAILER, mark);
    return subject && [`Done: ${subject}`, ...(act.hint ? [act.hint] : [])].join('\n');
  };
  const earlier = await done();
  if (earlier !== null) return earlier;
  if (message.edited) return 'Not done: this message was edited. Send it again as a new one.';
  const relay: Relay = (tx) => {
    act.check?.(tx);
    tx.addTrailer(MESSAGE_TRAILER, mark);
    tx.addTrailer('Slack-User', message.user ?? '');
    tx.addTrailer(THREAD_TRAILER, `${channel} ${message.thread_ts ?? message.ts}`);
  };
  try {
    const warnings: string[] = [];
    await act.run({ ...runtime, actor: OWNER, relay, warn: (warning) => warnings.push(warning) });
    return [(await done()) ?? 'That changed nothing.', ...warnings].join('\n');
  } catch (error) {
    return (await done()) ?? `Not done: ${messageOf(error)}`;
  }
}
