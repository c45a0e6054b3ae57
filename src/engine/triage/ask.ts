import * as z from 'zod/mini';
import type { Runtime } from '../../rules/runtime.ts';
import { openLiveLog } from '../../store/local/session-log.ts';
import { liveLogPath } from '../../store/local/sessions.ts';
import { teamRedactor } from '../../store/read/team.ts';
import { triagePrompt } from '../prompts/triage.ts';
import { agentOf } from '../session/job-parts.ts';
import { describeEnding } from '../session/result.ts';
import { runJob } from '../session/run-job.ts';
import { answerSchema } from './actions.ts';
import type { Triage } from './triage.ts';

/** Outside the lock. Returns the actions, not yet validated, or null if the call gave none that can be read. */
export async function askTriage(runtime: Runtime, { session, team, brief }: Triage): Promise<unknown[] | null> {
  const log = openLiveLog(liveLogPath(runtime.root, session.id), teamRedactor(runtime.root));
  const matters = [
    ...brief.ready.map(({ task }) => task.id),
    ...brief.messages.map(({ from }) => `a message from ${from}`),
    ...brief.polls.map(({ id }) => id),
  ];
  log.write(`Asking ${session.engine.model} to triage ${matters.join(', ')}`);
  const agent = agentOf(team, session, { ...triagePrompt(brief), answerSchema: answerSchema(brief.offered) });
  const run = { runtime, session, log, signal: new AbortController().signal };
  const { ending, answer } = await runJob<'triage'>(run, team, { mode: 'triage', agent });
  const actions = z.object({ actions: z.array(z.unknown()) }).safeParse(answer).data?.actions;
  if (actions !== undefined && ending.kind === 'exited') return actions;
  log.write(`No usable answer, so priority decides and messages wait: ${describeEnding(ending)}`, null, 'WARN');
  return null;
}
