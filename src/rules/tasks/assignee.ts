import { agentsCalled } from '../../schedule/chains.ts';
import type { View } from '../../store/read/view.ts';
import { isFinished } from '../../task/task.ts';
import { requireOneOf } from '../known-names.ts';

/** An agent's own name hides a role that is spelt the same. */
export function roleNames({ roles, settings }: View['team']): string[] {
  const names = new Set([...roles.values()].flatMap(({ role }) => role?.toLowerCase() ?? []));
  return [...names].filter((name) => !settings.agents.includes(name));
}

/** A task for a role waits in the shortest of its agents' queues. An agent's own name comes before a role's. */
export function requireAssignee(
  { team, board }: View,
  name: string,
  reviewer: string | null,
): { agent: string; role: string | null } {
  const { agents } = team.settings;
  if (agents.includes(name)) return { agent: name, role: null };
  const load = (agent: string): number =>
    agent === reviewer ? Infinity : board.tasks.filter((task) => task.agent === agent && !isFinished(task)).length;
  const [agent] = agentsCalled(name, team).sort((a, b) => load(a) - load(b));
  return agent
    ? { agent, role: name }
    : { agent: requireOneOf('agent', name, [...agents, ...roleNames(team)]), role: null };
}
