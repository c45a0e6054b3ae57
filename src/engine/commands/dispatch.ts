import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { command } from '../../commands/command.ts';
import { anyId, described, name, optional } from '../../commands/inputs.ts';
import { requireAgent } from '../../rules/known-names.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { keepUp } from '../../rules/state/upkeep.ts';
import { planDispatch } from '../../schedule/plan-dispatch.ts';
import { Draft } from '../../store/files/draft.ts';
import type { Session } from '../../store/local/sessions.ts';
import { openTeam } from '../../store/read/team.ts';
import { liveTask } from '../../store/read/view.ts';
import { surveyWorkers } from '../../store/read/workers.ts';

export const dispatch = command({
  name: 'dispatch',
  summary: "Start an agent's next session now, with no triage",
  callers: ['owner'],
  input: z.strictObject({ agent: described(name, 'The agent'), id: optional(anyId, 'The task; by default its next') }),
  async run(context, { agent, id }): Promise<Session> {
    // Loaded late, or a program that only reads through the library would load the engine too.
    const { recoverDeadSessions } = await import('../close/recover.ts');
    const { startSession } = await import('../start/start-sessions.ts');
    await recoverDeadSessions(context);
    await surveyWorkers(await openTeam(new Draft(context.root)));
    return change(context, async (tx) => {
      requireAgent(agent, tx.team.settings);
      await keepUp(context, tx);
      return startSession(
        context,
        tx,
        planDispatch(agent, id === undefined ? null : liveTask(tx, id), teamState(tx, context.now())),
      );
    });
  },
});
