import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { command } from '../../commands/command.ts';
import { optional } from '../../commands/inputs.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { unreadFor } from '../../rules/state/unread.ts';
import { keepUp } from '../../rules/state/upkeep.ts';
import { stagger } from '../../schedule/stagger.ts';
import type { Session } from '../../store/local/sessions.ts';
import { isAlive, listSessions } from '../../store/local/sessions.ts';
import { openView } from '../../store/read/view.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { endIfFrozen } from '../close/liveness.ts';
import { recoverDeadSessions } from '../close/recover.ts';
import { beat, type Heartbeat } from '../heartbeat/beat.ts';
import { SUPERVISOR_LOG } from '../start/launch.ts';
import { startReady } from '../start/start-sessions.ts';

/** A crash is refunded, so nothing else would end a loop of them. */
const MOST_DEATHS: number = 20;

async function untilIdle(runtime: Runtime, onBeat: (beat: Heartbeat) => void): Promise<void> {
  const { root } = runtime;
  const { agents, manager } = (await openView(root)).team.settings;
  // The manager goes last, or it would start everyone's work before their triage.
  for (const agent of [...agents.filter((name) => name !== manager), manager]) onBeat(await beat(runtime, agent));
  const tried = new Set<string>();
  for (let deaths = 0; ; ) {
    const open = listSessions(root);
    const dead = open.filter((session) => !isAlive(root, session));
    if (open.length > 0 && dead.length === 0) {
      await Promise.all([sleep(50), ...open.map((session) => endIfFrozen(root, session))]);
      continue;
    }
    if (dead.length > 0 && ++deaths > MOST_DEATHS) {
      throw new Refusal('Sessions keep dying, or cannot be closed', [`See ${SUPERVISOR_LOG} and crewtab doctor.`]);
    }
    await recoverDeadSessions(runtime);
    // Under the lock, because a supervisor closes one session and opens the next in one step.
    const idle = await change(runtime, async (tx) => {
      await keepUp(runtime, tx);
      await startReady(runtime, tx, tx.team.settings.agents);
      return listSessions(root).length === 0 ? tx : null;
    });
    if (idle === null) continue;
    // Messages that came meanwhile may lead to more work. A call that fails on them is left to the next run.
    const keyOf = (agent: string): string => `${agent} ${unreadFor(idle, agent)?.key}`;
    const reader = agents.find((agent) => unreadFor(idle, agent) && !tried.has(keyOf(agent)));
    if (reader === undefined) return runtime.carryOut({ kind: 'post', team: idle.team });
    const result = await beat(runtime, reader);
    if (result.overlapped) await sleep(50);
    else tried.add(keyOf(reader));
    if (result.triaged) onBeat(result);
  }
}

/** Ticks in UTC, where no clock change skips or repeats a beat, and follows changes to the settings. */
async function onSchedule(runtime: Runtime, onBeat: (beat: Heartbeat) => void): Promise<void> {
  const cron = await import('node-cron');
  const warn = (error: unknown): void => runtime.warn(messageOf(error));
  let jobs: ReturnType<typeof cron.schedule>[] = [];
  let current = '';
  const follow = async (): Promise<void> => {
    const { agents, heartbeat } = (await openView(runtime.root)).team.settings;
    const beats = stagger(agents, heartbeat.every);
    if (JSON.stringify(beats) === current) return;
    current = JSON.stringify(beats);
    for (const job of jobs) await job.destroy();
    jobs = beats.map(({ agent, cron: when }) =>
      cron.schedule(when, () => beat(runtime, agent).then(onBeat, warn), { timezone: 'UTC' }),
    );
    runtime.report(beats.map(({ agent, cron: when }) => `${when}  ${agent}`).join('\n'));
  };
  await follow();
  const follower = cron.schedule('30 * * * * *', () => follow().catch(warn), { timezone: 'UTC' });
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  for (const job of [follower, ...jobs]) await job.destroy();
}

function describeStart({ mode, agent, task, project }: Session): string {
  if (mode === 'publish') return `started to publish ${project}`;
  return `started ${mode === 'gate' ? 'the gate' : `${agent}'s ${mode}`} on ${task}`;
}

export function describeHeartbeat({ agent, overlapped, changes, started }: Heartbeat): string {
  if (overlapped) return `${agent}: its last heartbeat is still running`;
  const lines = [...changes, ...started.map(describeStart)];
  return lines.length === 0 ? `${agent}: idle` : lines.map((line) => `${agent}: ${line}`).join('\n');
}

export const run = command({
  name: 'run',
  summary: 'Keep the heartbeat schedule in the foreground, in place of cron',
  callers: ['owner'],
  input: z.strictObject({
    untilIdle: optional(z.boolean(), 'Beat every agent now, and exit when nothing runs and nothing can start'),
  }),
  async run(context, input): Promise<Heartbeat[]> {
    const beats: Heartbeat[] = [];
    await (input.untilIdle ? untilIdle : onSchedule)(context, (beat) => {
      if (input.untilIdle) beats.push(beat);
      context.report(describeHeartbeat(beat), input.untilIdle ? undefined : beat);
    });
    return beats;
  },
});
