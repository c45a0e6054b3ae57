import * as z from 'zod/mini';
import { isStale, type MemorySection, marked, type Piece, textOf } from '../../format/memory/learnings.ts';
import { bullet } from '../../format/sections.ts';
import { requireAgent } from '../../rules/known-names.ts';
import { OWNER_INBOX, sendMessage } from '../../rules/messages/send.ts';
import { learningsPath } from '../../store/files/layout.ts';
import type { View } from '../../store/read/view.ts';
import { entryKey, openMemory, remember, saveMemory } from '../../store/records/memory-file.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Actor } from '../../task/actor.ts';
import { alertNotice, oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, name, optional, several, text } from '../inputs.ts';

export const brief = text.check(z.maxLength(2000, 'must be at most 2000 characters'));
const agent = optional(name, 'Owner only: whose memory');

export const taskInHand = (actor: Actor): string | null => (actor.kind === 'agent' && actor.session?.task) || null;

function whose({ team: { settings } }: View, actor: Actor, named: string | undefined): string {
  if (actor.kind !== 'owner') {
    if (named === undefined || named === actor.name) return requireAgent(actor.name, settings);
    throw new Refusal('An agent writes only to its own memory', ['For everyone, propose a rule.'], 'forbidden');
  }
  if (named !== undefined) return requireAgent(named, settings);
  throw new Refusal(
    'Say whose memory',
    [`Add --agent ${settings.manager}. For everyone, use crewtab rule add.`],
    'usage',
  );
}

export const learn = command({
  name: 'learn',
  summary: "Add a lesson to an agent's memory, which its later sessions read first",
  callers: ['owner', 'work', 'plan', 'review', 'outside'],
  input: z.strictObject({
    text: described(brief, 'The lesson, in a sentence or two'),
    mistake: optional(z.boolean(), 'It is a mistake not to make again'),
    agent,
  }),
  run: (context, input): Promise<{ agent: string; section: MemorySection; path: string }> =>
    change(context, async (tx) => {
      const { actor } = context;
      const agent = whose(tx, actor, input.agent);
      const own = input.mistake ? 'Mistakes' : 'Learnings';
      const section = actor.kind === 'owner' ? 'Owner feedback' : own;
      const [task, lesson] = [taskInHand(actor), oneLine(input.text, 2000)];
      const written = bullet(`x ${lesson}`).join().slice('- x '.length);
      const replaces = (old: string): boolean => old.replace(/^[\d-]{10} (TASK-\d+: )?/, '') === written;
      remember(tx, agent, { section, text: task ? `${task}: ${lesson}` : lesson, now: context.now(), replaces });
      await tx.commit({ actor, task, what: actor.kind === 'owner' ? `feedback for ${agent}` : 'learnt', body: lesson });
      return { agent, section, path: learningsPath(agent) };
    }),
});

/** The owner's feedback, and what they typed under no section, are not the agent's to drop in silence. */
function announceDropped(tx: Transaction, agent: string, dropped: Piece[], now: number): void {
  for (const entry of dropped.filter(({ section }) => section === 'Owner feedback' || section === null)) {
    const how = `To put it back: crewtab learn TEXT --agent ${agent}`;
    const text = `${agent} dropped your feedback from its memory: "${oneLine(textOf(entry), 2100)}" — ${how}`;
    tx.notify(alertNotice(text));
    sendMessage(tx, OWNER_INBOX, { from: 'crewtab', text, now });
  }
}

export interface Reconciled {
  agent: string;
  /** The entries that are still marked. */
  left: { key: string; text: string }[];
}

export const reconcile = command({
  name: 'reconcile',
  summary: 'Keep or drop memory that predates a change to the role or the rules. With no keys, list it',
  callers: ['owner', 'work', 'review', 'outside'],
  input: z.strictObject({
    keep: several(name, 'The key of an entry that still holds'),
    drop: several(name, 'The key of an entry that no longer does'),
    agent,
  }),
  run: (context, { keep = [], drop = [], ...input }): Promise<Reconciled> =>
    change(context, async (tx) => {
      const { actor } = context;
      const agent = whose(tx, actor, input.agent);
      const pieces = openMemory(tx, agent, context.now());
      const old = pieces.filter((piece) => piece.kind === 'entry' && isStale(piece));
      const among = (keys: string[]): Piece[] => old.filter((entry) => keys.includes(entryKey(entry)));
      const unknown = [...keep, ...drop].find((key) => among([key]).length === 0);
      if (unknown !== undefined)
        throw new Refusal(
          `No marked entry has the key ${unknown}`,
          ['With no keys, reconcile lists them.'],
          'not-found',
        );
      const both = keep.find((key) => drop.includes(key));
      if (both !== undefined) throw new Refusal(`${both} cannot be both kept and dropped`, [], 'usage');
      const [kept, dropped] = [among(keep), among(drop)];
      if (kept.length + dropped.length > 0) {
        const cleared = pieces.map((piece) => (kept.includes(piece) ? marked(piece, null) : piece));
        saveMemory(tx, agent, cleared, context.now(), dropped);
        if (actor.kind !== 'owner') announceDropped(tx, agent, dropped, context.now());
        const what = `${agent}'s memory reconciled, ${kept.length} kept and ${dropped.length} dropped`;
        await tx.commit({ actor, task: taskInHand(actor), what });
      }
      const left = old.filter((entry) => !kept.includes(entry) && !dropped.includes(entry));
      return { agent, left: left.map((entry) => ({ key: entryKey(entry), text: oneLine(textOf(entry), 300) })) };
    }),
});
