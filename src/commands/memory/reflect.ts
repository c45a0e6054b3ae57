import * as z from 'zod/mini';
import { sendMessage } from '../../rules/messages/send.ts';
import { type Reflection, readReflections, recordReflection } from '../../store/records/reflections.ts';
import { nameOf } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { anyId, described, optional } from '../inputs.ts';
import { findInsights, type Insight, RECENT } from './insights.ts';
import { brief, taskInHand } from './learn.ts';

const NO_PAIN = /^(nothing( much| really)?( hurt)?|none|n\/?a|no (issues|problems)|-)\W*$/i;
const MOST_FOR_A_TASK: number = 5;

/** The proposal comes first, in case a prompt has room for only part of the message. */
function report({ topic, agents, fix, reflections }: Insight): string {
  const evidence = agents.slice(0, 4).flatMap((agent) => {
    const said = reflections.findLast((reflection) => reflection.agent === agent);
    return said ? `${agent}${said.task && ` on ${said.task}`}: "${oneLine(said.hurt, 140)}"` : [];
  });
  const proposal = oneLine(fix ?? `Find and remove the cause of: ${topic}`, 200);
  return `Insight: ${agents.join(', ')} hit the same pain. Proposed task or rule: "${proposal}". Evidence: ${evidence.join('; ')}`;
}

export const reflect = command({
  name: 'reflect',
  summary: 'Say how a task went. A pain that several agents share reaches the manager',
  callers: ['work', 'plan', 'review', 'outside'],
  input: z.strictObject({
    id: optional(anyId, "The task. Left out: this session's"),
    hurt: optional(brief, 'What slowed you down or went wrong. Leave it out if nothing did'),
    wentWell: optional(brief, 'What went well'),
    why: optional(brief, 'The cause, as you see it'),
    fix: optional(brief, 'The change that you propose'),
    confidence: described(z.int().check(z.gte(0), z.lte(10)), 'How sure you are, from 0 to 10'),
  }),
  run: (context, input): Promise<Reflection> =>
    change(context, async (tx) => {
      const { actor } = context;
      const now = context.now();
      const [agent, task] = [nameOf(actor), input.id ?? taskInHand(actor)];
      if (!input.hurt && !input.wentWell) {
        const example = 'Example: crewtab reflect --hurt "The seed script is slow" --fix "Cache it" --confidence 7';
        throw new Refusal('Say what hurt or what went well', [example], 'usage');
      }
      if (input.id && tx.board.statusOf(input.id) === null) throw new Refusal(`There is no ${task}`, [], 'not-found');
      const earlier = readReflections(tx.files, now - RECENT);
      if (task && earlier.filter((it) => it.agent === agent && it.task === task).length >= MOST_FOR_A_TASK)
        throw new Refusal(`You have reflected on ${task} ${MOST_FOR_A_TASK} times, which is enough`);
      const said = (words = ''): string => oneLine(words, 2000);
      const reflection: Reflection = {
        at: timestamp(now),
        agent,
        task: task ?? '',
        hurt: said(input.hurt).replace(NO_PAIN, ''),
        wentWell: said(input.wentWell),
        why: said(input.why),
        fix: said(input.fix),
        confidence: input.confidence,
        reported: '',
      };
      const insight = (await findInsights([...earlier, reflection])).find((it) => it.reflections.includes(reflection));
      const isUntold = insight !== undefined && insight.agents.length > 1 && insight.reportedAt === null;
      // Each later reflection carries the date on, so it outlasts the first ones' leaving the window.
      reflection.reported = isUntold ? reflection.at : (insight?.reportedAt ?? '');
      recordReflection(tx.files, reflection);
      const { manager } = tx.team.settings;
      if (isUntold) sendMessage(tx, manager, { from: 'crewtab', text: report(insight), now });
      await tx.commit({ actor, task, what: 'reflected', after: isUntold ? `, tells ${manager} of a shared pain` : '' });
      return reflection;
    }),
});
