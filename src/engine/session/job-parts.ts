// The parts of a job that come from the team's settings and roles.

import type { Agent, Allowance, Author } from '../../job/job.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import type { Team } from '../../store/read/team.ts';
import type { Mode } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import type { Role } from '../../team/role.ts';

export function roleOf(team: Team, agent: string): Role {
  const role = team.roles.get(agent);
  if (role === undefined) throw new Refusal(`${agent}'s role has an error`, ['See crewtab lint.']);
  return role;
}

export function agentOf(
  team: Team,
  { mode, agent, engine, budgetUsd }: SessionOf<Mode>,
  told: Pick<Agent, 'system' | 'prompt'> & Partial<Pick<Agent, 'answerSchema'>>,
): Agent {
  const { auth, sandbox, env, prices, limits } = team.settings;
  const role = roleOf(team, agent);
  return {
    ...engine,
    answerSchema: null,
    ...told,
    ...{ role, auth, sandbox: role.sandbox ?? sandbox, budgetUsd },
    passEnv: [...env, ...role.env],
    price: prices[engine.model] ?? null,
    deadlineMs: mode === 'triage' ? limits.triage_time : limits.session_time,
    stallMs: limits.stall_time,
  };
}

export function authorOf({ roles, settings }: Team, agent: string): Author {
  return { sandbox: roles.get(agent)?.sandbox ?? settings.sandbox };
}

export function allowanceOf({ settings }: Team, moreEnv: string[] = []): Allowance {
  return { passEnv: [...settings.env, ...moreEnv], timeoutMs: settings.limits.check_time };
}
