import type { View } from '../../store/read/view.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { Refusal } from '../../task/problem.ts';

/** Syncing a team does not carry its tasks' branches, so work that was saved in another clone would never be seen. */
export async function requireBranchesHere(view: View): Promise<void> {
  const host = await otherHost(view);
  if (host !== null) throw new Refusal(`The tasks' branches are on ${host}`, ['Run this there.'], 'conflict');
}
