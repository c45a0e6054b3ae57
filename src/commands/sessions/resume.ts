import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { activePauses, type Pause } from '../../schedule/pauses.ts';
import { forgetWindows } from '../../store/local/usage-windows.ts';
import { PAUSES, readRecords, writeRecords } from '../../store/records/records.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { name, optional } from '../inputs.ts';

export const resume = command({
  name: 'resume',
  summary: "Lift an agent's pause or, with no agent, every pause, those of runners too",
  callers: ['owner'],
  input: z.strictObject({ agent: optional(name, 'The agent; by default everything') }),
  run: (context, { agent }): Promise<Pause[]> =>
    change(context, async (tx) => {
      if (agent !== undefined) requireAgent(agent, tx.team.settings);
      const active = activePauses(readRecords(tx.files, PAUSES), context.now());
      const left = agent === undefined ? [] : active.filter(({ scope, name }) => scope !== 'agent' || name !== agent);
      if (left.length < active.length) writeRecords(tx.files, PAUSES, left);
      // The next call says how full they are now, and may pause its runner again.
      if (agent === undefined) forgetWindows(context.root);
      await tx.commit({ actor: context.actor, what: `${agent ?? 'team'}: resumed` });
      return left;
    }),
});
