import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { activePauses, type Pause } from '../../schedule/pauses.ts';
import { listSessions, type Session, writeSessionNote } from '../../store/local/sessions.ts';
import { PAUSES, readRecords, writeRecords } from '../../store/records/records.ts';
import { oneLine } from '../../task/notices.ts';
import { timestamp } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { name, optional, text } from '../inputs.ts';

export const pause = command({
  name: 'pause',
  summary: 'Start nothing more, for one agent or the whole team. Running sessions go on',
  callers: ['owner'],
  input: z.strictObject({
    agent: optional(name, 'The agent; by default the whole team'),
    reason: optional(text, 'Why'),
    now: optional(z.boolean(), 'End the running sessions too. They go on from their checkpoints after resume'),
  }),
  async run(context, { agent, reason, now }): Promise<Pause[]> {
    let stopped: Session[] = [];
    const stopAll = (): void => {
      if (!now) return;
      stopped = listSessions(context.root).filter(
        (session) => session.mode !== 'triage' && (agent ?? session.agent) === session.agent,
      );
      for (const session of stopped) writeSessionNote(context.root, session.id, 'stop', 'The owner paused the work');
    };
    const pauses = await change(context, async (tx) => {
      const scope = agent === undefined ? 'team' : 'agent';
      const name = agent === undefined ? '' : requireAgent(agent, tx.team.settings);
      const active = activePauses(readRecords(tx.files, PAUSES), context.now());
      if (active.some((other) => other.scope === scope && other.name === name)) return active;
      active.push({
        scope,
        name,
        model: '',
        since: timestamp(context.now()),
        until: '',
        reason: oneLine(reason ?? 'the owner paused it', 300),
      });
      writeRecords(tx.files, PAUSES, active);
      await tx.commit({ actor: context.actor, what: `${agent ?? 'team'}: paused`, body: reason ?? null });
      return active;
      // Also when the pause cannot be written: stopping must always work.
    }).finally(stopAll);
    if (now) await context.carryOut({ kind: 'close', sessions: stopped });
    return pauses;
  },
});
