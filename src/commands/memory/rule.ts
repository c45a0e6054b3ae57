import * as z from 'zod/mini';
import { hasRule, type Rule, withRule } from '../../format/memory/rules.ts';
import { OWNER_INBOX, sendMessage } from '../../rules/messages/send.ts';
import { RULES } from '../../store/files/layout.ts';
import { openView } from '../../store/read/view.ts';
import { dayOf } from '../../store/records/memory-file.ts';
import { openProposals, PROPOSALS, type Proposal } from '../../store/records/proposals.ts';
import { readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { alertNotice, oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { change } from '../change.ts';
import { type Context, command } from '../command.ts';
import { described, optional, text } from '../inputs.ts';
import { brief, taskInHand } from './learn.ts';

const MOST_OPEN: number = 3;
const EXAMPLE: string = 'Example: crewtab rule add "Never edit a migration" --incident "TASK-7 broke staging"';

/** `number` is null for a rule of the owner's own. */
export type RuleOutcome = Omit<Proposal, 'number'> & { number: number | null };

async function propose(tx: Transaction, { actor, now }: Context, by: string, rule: Rule): Promise<Proposal> {
  const all = readRecords(tx.files, PROPOSALS);
  const same = all.find((other) => other.rule.toLowerCase() === rule.rule.toLowerCase());
  if (same) return same;
  if (openProposals(tx.files).filter((other) => other.by === by).length >= MOST_OPEN)
    throw new Refusal(`${MOST_OPEN} of your proposals wait for the owner already`, ['Keep it with learn for now.']);
  const number = Math.max(0, ...all.map((other) => other.number)) + 1;
  const proposal: Proposal = { ...rule, number, by, status: 'proposed' };
  writeRecords(tx.files, PROPOSALS, [...all, proposal]);
  const how = `crewtab rule adopt ${number}, or crewtab rule decline ${number}`;
  const told = `${by} proposes a rule: ${rule.rule} — Incident: ${oneLine(rule.incident, 300)} — ${how}`;
  tx.notify(alertNotice(told));
  sendMessage(tx, OWNER_INBOX, { from: 'crewtab', text: told, now: now() });
  await tx.commit({ actor, task: taskInHand(actor), what: `rule ${number} proposed`, body: rule.rule });
  return proposal;
}

async function addRule(tx: Transaction, context: Context, words: string, incident: string): Promise<RuleOutcome> {
  const { actor } = context;
  const rule = { rule: oneLine(words, 500), incident: oneLine(incident, 2000), date: dayOf(context.now()) };
  if (hasRule(tx.files.read(RULES), words)) throw new Refusal(`${RULES} has that rule already`, [], 'conflict');
  if (actor.kind !== 'owner') return propose(tx, context, actor.name, rule);
  tx.files.write(RULES, withRule(tx.files.read(RULES), rule));
  await tx.commit({ actor, what: 'rule added', body: rule.rule });
  return { ...rule, number: null, by: 'owner', status: 'adopted' };
}

async function decide(tx: Transaction, context: Context, named: string, adopts: boolean): Promise<Proposal> {
  const { actor } = context;
  if (actor.kind !== 'owner') throw new Refusal('Only the owner adopts or declines a rule', [], 'forbidden');
  const all = readRecords(tx.files, PROPOSALS);
  const open = all.find(({ number, status }) => String(number) === named && status === 'proposed');
  if (!open) throw new Refusal(`No open proposal has the number "${named}"`, ['See crewtab rule list.'], 'not-found');
  const decided: Proposal = { ...open, status: adopts ? 'adopted' : 'declined' };
  const rows = all.map((proposal) => (proposal === open ? decided : proposal));
  writeRecords(tx.files, PROPOSALS, rows);
  const rules = tx.files.read(RULES);
  if (adopts && !hasRule(rules, open.rule))
    tx.files.write(RULES, withRule(rules, { ...open, date: dayOf(context.now()) }));
  await tx.commit({ actor, what: `rule ${open.number} ${decided.status}`, body: open.rule });
  return decided;
}

export const rule = command({
  name: 'rule',
  summary: "Add a rule for every agent. An agent's is a proposal, until the owner adopts it",
  callers: ['owner', 'work', 'review', 'triage', 'outside'],
  input: z.strictObject({
    action: described(z.enum(['add', 'list', 'adopt', 'decline']), 'add, list (the open proposals), adopt or decline'),
    text: optional(text.check(z.maxLength(500)), "The rule to add, or a proposal's number"),
    incident: optional(brief, 'What happened that the rule would have prevented'),
  }),
  async run(context, { action, text, incident }): Promise<RuleOutcome[]> {
    if (action === 'list') return openProposals((await openView(context.root)).files);
    if (action !== 'add') return [await change(context, (tx) => decide(tx, context, text ?? '', action === 'adopt'))];
    if (!text || !incident) throw new Refusal('A rule needs its text and the incident behind it', [EXAMPLE], 'usage');
    return [await change(context, (tx) => addRule(tx, context, text, incident))];
  },
});
