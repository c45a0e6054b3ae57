import { actorOf } from '../../commands/caller.ts';
import type { Relay } from '../../commands/change.ts';
import { perform } from '../../commands/command.ts';
import { plan } from '../../commands/goals/plan.ts';
import { raise } from '../../commands/inbox/raise.ts';
import { tell } from '../../commands/inbox/tell.ts';
import { spelledId } from '../../commands/inputs.ts';
import { rule } from '../../commands/memory/rule.ts';
import { answerPoll } from '../../commands/polls/answer.ts';
import { add } from '../../commands/tasks/add.ts';
import { assign } from '../../commands/tasks/assign.ts';
import { block } from '../../commands/tasks/block.ts';
import { cancel } from '../../commands/tasks/cancel.ts';
import { comment } from '../../commands/tasks/comment.ts';
import { edit } from '../../commands/tasks/edit.ts';
import { unblock } from '../../commands/tasks/unblock.ts';
import { describeMessages } from '../../format/inbox.ts';
import { keepOffOwnersBlock } from '../../rules/messages/blockers.ts';
import { isReply, OWNER_INBOX, REPLY_TRAILER } from '../../rules/messages/send.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { rememberOrder } from '../../rules/state/triage-order.ts';
import { liveTask, openView } from '../../store/read/view.ts';
import type { Actor } from '../../task/actor.ts';
import { isGoal } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished } from '../../task/task.ts';
import { type Action, describeAttempt, readAction } from './actions.ts';
import { defer } from './defer.ts';
import type { Triage } from './triage.ts';

/** Besides the tasks that it adds, which have their own cap. */
const MOST_ACTIONS: number = 24;

export interface Applied {
  done: string[];
  refused: string[];
}

interface Round extends Triage {
  runtime: Runtime & { actor: Actor };
  /** The ID of each task that this answer has added, by the key that it gave it. */
  keys: Map<string, string>;
  created: number;
  /** Those who were written to. Each gets one message from a heartbeat. */
  written: Set<string>;
}

/** The task that led to a new one: that of the message which has its title, or the one that all messages are about. */
function askedBy({ brief: { messages } }: Round, title: string): string | undefined {
  const naming = messages.filter(({ text }) => text.toLowerCase().includes(title));
  const tasks = new Set((naming.length > 0 ? naming : messages).map(({ task }) => task));
  return tasks.size === 1 ? [...tasks][0] : undefined;
}

async function addTask(round: Round, action: Extract<Action, { type: 'add' }>): Promise<string> {
  const { runtime, keys, team } = round;
  const { type: _, key, criteria, for: waiter, dependsOn = [], ...fields } = action;
  const agent = (action.agent ?? round.session.agent).toLowerCase();
  const view = await openView(runtime.root);
  const waiting = waiter === undefined ? null : liveTask(view, spelledId(waiter) ?? waiter);
  if (waiting) keepOffOwnersBlock(view, runtime.actor, waiting);
  // A call that was cut short after its actions is made again, and must not add its tasks twice.
  const title = oneLine(action.title, 500).toLowerCase();
  let task = view.board.tasks.find(
    (one) => one.agent === agent && !isFinished(one) && one.title.toLowerCase() === title,
  );
  const outcome = task ? 'Found open already:' : 'Added';
  if (task === undefined) {
    const cap = team.settings.limits.tasks_per_heartbeat;
    if (round.created >= cap) throw new Refusal(`limits.tasks_per_heartbeat (${cap}) is used up`);
    const after = dependsOn.map((name) => keys.get(name) ?? name);
    const project = fields.project ?? waiting?.project ?? undefined;
    // As if from a session on that task, so that what is added for a goal's part is a part too.
    const session = {
      id: round.session.id,
      mode: round.session.mode,
      task: waiting?.id ?? askedBy(round, title) ?? null,
    };
    const actor: Actor = { kind: 'agent', name: round.session.agent, session };
    task = await perform(
      add,
      { ...runtime, actor },
      { ...fields, project, agent, criterion: criteria, dependsOn: after },
    );
    round.created++;
  } else {
    // The task that was found may lack what this one is added for.
    const { repeat = task.repeat, reviewer = task.reviewer } = fields;
    const lacking = { ...(repeat !== task.repeat && { repeat }), ...(reviewer !== task.reviewer && { reviewer }) };
    if (Object.keys(lacking).length > 0) await perform(edit, runtime, { id: task.id, ...lacking });
  }
  if (key !== undefined) keys.set(key, task.id);
  if (waiting) {
    const { id, blockedReason } = await perform(block, runtime, { id: waiting.id, on: task.id });
    if (blockedReason !== null) await perform(unblock, runtime, { id, reason: `${task.id} was added for this` });
  }
  return `${outcome} ${task.id} for ${agent}`;
}

/** The planner gets the words that were sent, and not only the cheap model's account of them. */
async function addGoal(
  round: Round,
  { title, description, project }: Extract<Action, { type: 'plan' }>,
): Promise<string> {
  const { runtime, brief, team } = round;
  const { tasks } = (await openView(runtime.root)).board;
  const line = oneLine(title, 200);
  const known = tasks.find((one) => isGoal(one) && !isFinished(one) && one.title.toLowerCase() === line.toLowerCase());
  if (known) return `Found open already: ${known.id}`;
  const cap = team.settings.limits.tasks_per_heartbeat;
  if (round.created >= cap) throw new Refusal(`limits.tasks_per_heartbeat (${cap}) is used up`);
  const sent = brief.messages.filter(({ from, kind }) => kind !== 'blocker' && !team.settings.agents.includes(from));
  const document = `The goal was made from these messages, some of which may be about other things.\n\n${describeMessages(sent)}\n`;
  const goal = await perform(plan, runtime, { text: [line, description].join('\n\n'), document, project });
  round.created++;
  return `Added the goal ${goal.id}`;
}

function writeOnce({ written }: Round, to: string): void {
  if (written.has(to)) throw new Refusal(`this heartbeat has written to ${to} already`);
  written.add(to);
}

/** A reply gets no reply, so two agents cannot keep each other talking. */
async function reply(round: Round, to: string, text: string): Promise<string> {
  const senders = round.brief.messages.filter((message) => !isReply(message)).map(({ from }) => from);
  const { agents } = round.team.settings;
  const inboxOf = (name: string): string => (agents.includes(name) || name === 'crewtab' ? name : OWNER_INBOX);
  const agent = inboxOf(to.toLowerCase());
  if (agent === 'crewtab' || !senders.map(inboxOf).includes(agent))
    throw new Refusal(`no message from ${to} takes a reply`);
  writeOnce(round, agent);
  const relay: Relay = (tx) => {
    const times = round.brief.messages.flatMap(({ from, at }) => (from === agent && at !== null ? at : []));
    if (agent === OWNER_INBOX)
      for (const at of new Set(times)) tx.addTrailer(REPLY_TRAILER, `${round.session.agent} ${at}`);
  };
  const runtime = { ...round.runtime, relay };
  await perform(tell, runtime, { agent, text });
  return `Replied to ${agent}`;
}

async function carryOut(round: Round, action: Action): Promise<string> {
  const { runtime, brief, session, keys } = round;
  const named = 'task' in action && action.task !== undefined ? action.task : '';
  const id = keys.get(named) ?? spelledId(named) ?? named;
  const isReady = (task: string): boolean => brief.ready.some((ready) => ready.task.id === task);
  if (!brief.offered.includes(action.type)) throw new Refusal(`that is not open to ${session.agent} in this heartbeat`);
  switch (action.type) {
    case 'reorder': {
      const order = action.tasks.filter(isReady);
      if (order.length === 0) throw new Refusal('it names no ready task');
      rememberOrder(runtime.root, session.agent, order);
      return `Triage put first: ${order.join(', ')}`;
    }
    case 'defer':
      if (!isReady(id)) throw new Refusal('it names no ready task');
      await perform(defer, runtime, { id, minutes: action.minutes, reason: action.reason });
      return `Deferred ${id}`;
    case 'add':
      return addTask(round, action);
    case 'plan':
      return addGoal(round, action);
    case 'edit': {
      const { type: _, task: __, criteria, dependsOn, ...fields } = action;
      const after = dependsOn?.map((name) => keys.get(name) ?? name);
      await perform(edit, runtime, { ...fields, id, criterion: criteria, dependsOn: after });
      return `Edited ${id}`;
    }
    case 'cancel':
      await perform(cancel, runtime, { id, reason: action.reason });
      return `Cancelled ${id}`;
    case 'rule': {
      const { text, incident = `A message to ${session.agent} asked for it` } = action;
      await perform(rule, runtime, { action: 'add', text, incident });
      return `Proposed a rule: ${oneLine(text, 100)}`;
    }
    case 'comment':
      await perform(comment, runtime, { id, text: action.text });
      return `Commented on ${id}`;
    case 'assign':
      await perform(assign, runtime, { id, agent: action.agent });
      return `Assigned ${id} to ${action.agent}`;
    case 'prioritise':
      await perform(edit, runtime, { id, priority: action.priority });
      return `Gave ${id} priority ${action.priority}`;
    case 'unblock':
      await perform(unblock, runtime, { id, without: action.without, reason: action.reason });
      return `Unblocked ${id}`;
    case 'escalate':
      await perform(raise, runtime, { task: id || undefined, reason: action.reason });
      return `Escalated ${id || 'a question'}`;
    case 'reply':
      return reply(round, action.to, action.text);
    case 'answer':
      await perform(answerPoll, runtime, { poll: action.poll, answer: action.answer, reason: action.reason });
      return `Answered ${action.poll}`;
  }
}

/** The first action that names no task which a later one adds. */
function takeNext(pending: Action[]): Action | undefined {
  const keys = pending.flatMap((action) => (action.type === 'add' && action.key ? [action.key] : []));
  const isReady = (action: Action): boolean =>
    action.type !== 'add' || !action.dependsOn?.some((name) => keys.includes(name));
  return pending.splice(Math.max(0, pending.findIndex(isReady)), 1)[0];
}

/** Outside the lock: each command takes it, and decides on the team as it is by then, under the agent's own rights. */
export async function applyActions(runtime: Runtime, triage: Triage, answer: unknown[]): Promise<Applied> {
  const actor = actorOf(triage.session);
  const round: Round = { ...triage, runtime: { ...runtime, actor }, keys: new Map(), created: 0, written: new Set() };
  const applied: Applied = { done: [], refused: [] };
  const refuse = (action: unknown, why: string): void =>
    void applied.refused.push(
      `Could not ${describeAttempt(action)}: ${oneLine(why.replace(/(?<![.:])\n/g, '. '), 300).replace(/\.$/, '')}.`,
    );
  const most = MOST_ACTIONS + triage.team.settings.limits.tasks_per_heartbeat;
  const pending: Action[] = [];
  for (const raw of answer.slice(0, most)) {
    const action = readAction(raw);
    if (typeof action === 'string') refuse(raw, action);
    else pending.push(action);
  }
  if (answer.length > most) applied.refused.push(`Could not do more than ${most} things in one heartbeat.`);
  for (let action = takeNext(pending); action !== undefined; action = takeNext(pending)) {
    try {
      applied.done.push(await carryOut(round, action));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refuse(action, error.message);
    }
  }
  return applied;
}
