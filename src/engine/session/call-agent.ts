import { join } from 'node:path';
import type { AgentCall, AgentResult } from '../../job/agent-call.ts';
import { writeAtomically } from '../../os/files.ts';
import { secretMarks } from '../../os/redact.ts';
import { MARKS_VARIABLE } from '../../os/secret-marks.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { CACHE, RULES, SETTINGS, TRANSCRIPTS } from '../../store/files/layout.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { callFolder, issueToken, writeSessionNote } from '../../store/local/sessions.ts';
import { ownerEnvironment, type Team } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import type { Role } from '../../team/role.ts';
import type { StartingPoint } from './result.ts';
import type { Supervision } from './supervision.ts';

export interface Call extends Pick<AgentCall, 'cwd' | 'checkout' | 'system' | 'prompt'> {
  start: StartingPoint;
  answerSchema?: Record<string, unknown>;
  /** More that the agent must not write, such as the project's own checkout. */
  readOnly?: string[];
}

export function roleOf(team: Team, agent: string): Role {
  const role = team.roles.get(agent);
  if (role === undefined) throw new Refusal(`${agent}'s role has an error`, ['See crewtab lint.']);
  return role;
}

/** crewtab as the session runs it: on this team, and able to hide the owner's secrets, which it is not given. */
function crewtabOf({ root, argv }: Runtime, id: string): AgentCall['crewtab'] {
  const marks = join(callFolder(root, id), 'secret-marks.json');
  writeAtomically(marks, JSON.stringify(secretMarks(process.env)), { mode: 0o600 });
  return { argv: ['/usr/bin/env', `${MARKS_VARIABLE}=${marks}`, ...argv, '-C', root], token: issueToken(root, id) };
}

export async function callAgent(
  { runtime, session, log, signal }: Supervision<SessionOf<'work' | 'review' | 'triage'>>,
  team: Team,
  call: Call,
): Promise<AgentResult> {
  const { root, settings } = team;
  const { id, mode, engine } = session;
  const role = roleOf(team, session.agent);
  const isTriage = mode === 'triage';
  const own = [
    SETTINGS,
    RULES,
    settings.roles,
    'queues',
    'records',
    'logs',
    'scripts',
    'workspace',
    '.git',
    '.env',
    CACHE,
  ];
  const write = [...own.map((path) => join(root, path)), ...(call.readOnly ?? [])];
  const { runAgent } = await import('../../job/run-agent.ts');
  writeSessionNote(root, id, 'start', call.start);
  return runAgent(
    {
      ...engine,
      mode,
      role,
      root,
      task: session.task,
      auth: settings.auth,
      sandbox: settings.sandbox,
      cwd: call.cwd,
      checkout: call.checkout,
      dir: callFolder(root, id),
      system: call.system,
      prompt: call.prompt,
      answerSchema: call.answerSchema ?? null,
      ownerEnv: ownerEnvironment(root),
      passEnv: [...settings.env, ...role.env],
      crewtab: isTriage ? null : crewtabOf(runtime, id),
      protect: {
        write: write.filter((path) => !`${call.cwd}/`.startsWith(`${path}/`)),
        read: [join(root, '.env'), join(root, TRANSCRIPTS)],
      },
      budgetUsd: session.budgetUsd,
      price: settings.prices[engine.model] ?? null,
      deadlineMs: isTriage ? settings.limits.triage_time : settings.limits.session_time,
      stallMs: settings.limits.stall_time,
    },
    {
      signal,
      onEvent: (event) =>
        event.type === 'usage' ? writeSessionNote(root, id, 'usage', event.usage) : log.event(event),
    },
  );
}
