import { join } from 'node:path';
import type { JobOf } from '../../job/execute.ts';
import type { Job, JobEvent, Results, Supervisor } from '../../job/job.ts';
import { writeAtomically } from '../../os/files.ts';
import { secretMarks } from '../../os/redact.ts';
import { MARKS_VARIABLE } from '../../os/secret-marks.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { callFolder, issueToken, writeSessionNote } from '../../store/local/sessions.ts';
import { noteWindows } from '../../store/local/usage-windows.ts';
import { surveySecrets, type Team, teamRedactor } from '../../store/read/team.ts';
import { runnerName } from '../../team/values.ts';
import { labelOf } from '../../team/workers.ts';
import { deliverUnread } from './deliver-unread.ts';
import { teamMachine } from './machine.ts';
import { performReports } from './perform-reports.ts';
import { reminderFor } from './reminder.ts';
import { keepResult } from './result.ts';
import type { Supervision } from './supervision.ts';

/** crewtab as the session runs it: on this team, and able to hide the owner's secrets, which it is not given. */
function crewtabOf({ root, argv }: Runtime, id: string): ReturnType<Supervisor['openReports']> {
  const marks = join(callFolder(root, id), 'secret-marks.json');
  writeAtomically(marks, JSON.stringify(secretMarks(process.env)), { mode: 0o600 });
  const marked = ['/usr/bin/env', `${MARKS_VARIABLE}=${marks}`, ...argv, '-C', root];
  return performReports({ argv: marked, token: issueToken(root, id) }, root);
}

/** What a job's commands printed goes into notes, prompts and commits, so it is redacted as it comes in. */
function withOutputRedacted<Result>(root: string, result: Result): Result {
  const hide = (key: string, value: unknown): unknown =>
    key === 'output' && typeof value === 'string' ? teamRedactor(root)(value) : value;
  return JSON.parse(JSON.stringify(result, hide));
}

/** The engine's one way to run a job. `checkpoint` is the hash of the checkpoint that the agent was shown. */
export async function runJob<Mode extends Job['mode']>(
  { runtime, session, log, signal }: Supervision,
  team: Team,
  job: JobOf<Mode> & { mode: Mode },
  checkpoint: string = '',
): Promise<Results[Mode]> {
  const { root } = team;
  const { id } = session;
  const onEvent = (event: JobEvent): void => {
    if (event.type === 'setup') log.write(`Setting up: ${event.commands.join('; ')}`);
    else if (event.type === 'starting') writeSessionNote(root, id, 'start', { tree: event.tree, checkpoint });
    else if (event.type === 'usage') writeSessionNote(root, id, 'usage', event.usage);
    else if (event.type === 'windows' && session.engine)
      noteWindows(root, runnerName(session.engine.runner), event.windows);
    else if (event.type === 'ended') keepResult(root, id, { ...event.result, started: true });
    else log.event(event);
  };
  await surveySecrets(team);
  const supervisor: Supervisor = {
    signal,
    onEvent,
    openReports: () => crewtabOf(runtime, id),
    takeUnread: deliverUnread({ runtime, session, log, signal }),
    reminder: () => reminderFor({ runtime, session, log, signal }),
  };
  const label = labelOf(team, session.agent, session.project);
  const sent: Job = job;
  // A triage has no code, and a publish needs this machine's secrets.
  if (label !== null && sent.mode !== 'triage' && sent.mode !== 'publish') {
    const { runRemotely } = await import('../remote/run-remotely.ts');
    const order = { team, session: id, label, job: sent, supervisor, log: (text: string) => log.write(text) };
    return withOutputRedacted(root, await runRemotely<Mode>(order));
  }
  const { execute } = await import('../../job/execute.ts');
  return withOutputRedacted(root, await execute<Mode>(job, { machine: teamMachine(team, id), supervisor }));
}
