import * as z from 'zod/mini';
import { attach } from '../../rules/tasks/attach.ts';
import { createTask } from '../../rules/tasks/create.ts';
import { requireProject } from '../../rules/tasks/references.ts';
import { documentPath } from '../../store/files/layout.ts';
import { LARGEST_DOCUMENT } from '../../task/goal.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { DEFAULT_PRIORITY, type Task } from '../../task/task.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { attached, budget, optional, priority, text } from '../inputs.ts';

const LONGEST_TITLE: number = 200;
/** A longer text would make its queue hard to read, so it gets a file. */
const LONGEST_DESCRIPTION: number = 4000;

function titleOf(words: string): string {
  const body = words.replace(/^\uFEFF?\s*(?:---\r?\n.*?\n---\r?\n)?/s, '');
  const first = /^.*[\p{L}\p{N}].*$/mu.exec(body)?.[0] ?? words;
  return oneLine(first.replace(/^\s*#+\s+/, ''), LONGEST_TITLE);
}

export const plan = command({
  name: 'plan',
  summary: 'State a goal. The manager plans it, and no part starts before you approve the plan',
  callers: ['owner', 'triage'],
  input: z.strictObject({
    text: optional(z.string().check(z.trim()), 'The goal, in a sentence or many'),
    document: optional(z.string(), `A document that says what is wanted, of up to ${LARGEST_DOCUMENT / 1024} KB`),
    project: optional(text, 'The project that planning starts in, and that a step is in unless it names another'),
    attach: attached('A screenshot, a log or a document for the planner and for each part'),
    budget: optional(budget, 'The most dollars for its planning, its parts and their reviews together'),
    priority: optional(priority, 'A lower number goes first (default 3). Its parts get it too'),
  }),
  async run(context, { text = '', document = '', ...input }): Promise<Task> {
    if (`${text}${document}`.trim() === '')
      throw new Refusal('Say what the goal is', ['Example: crewtab plan "Let customers ask for a refund"'], 'usage');
    const isLong = text.length > LONGEST_DESCRIPTION;
    const whole = [isLong ? text : '', document].filter((part) => part.trim() !== '').join('\n\n');
    if (Buffer.byteLength(whole) > LARGEST_DOCUMENT)
      throw new Refusal(`The goal is larger than ${LARGEST_DOCUMENT / 1024} KB`, ['Split it into several goals.']);
    const title = titleOf(text || document);
    return change(context, async (tx) => {
      const { actor } = context;
      const { manager } = tx.team.settings;
      if (actor.kind === 'agent' && actor.name !== manager)
        throw new Refusal('Only the owner and the manager state goals', [], 'forbidden');
      const fields = {
        title,
        description: isLong || text === title ? '' : text,
        priority: input.priority ?? DEFAULT_PRIORITY,
        project: input.project === undefined ? null : requireProject(tx, input.project),
        budgetUsd: input.budget ?? null,
        attachments: await attach(tx, actor, 'attachments', [], input.attach),
      };
      const goal = await createTask(tx, manager, { ...fields, kind: 'goal' }, context.now());
      if (whole !== '') tx.files.write(documentPath(goal.id), whole);
      await tx.commit({ actor, task: goal.id, what: `goal added for ${manager}`, body: goal.title });
      return goal;
    });
  },
});
