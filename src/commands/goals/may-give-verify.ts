import { hasShell } from '../../job/runners/tools.ts';
import type { Team } from '../../store/read/team.ts';

/** A step's Verify commands will be run. So either the owner reads them first, or their planner could run them anyway. */
export function mayGiveVerify({ settings, roles }: Team, planner: string | null): boolean {
  const role = planner === null ? undefined : roles.get(planner);
  return settings.plans === 'approve' || (role !== undefined && hasShell(role, 'plan'));
}
