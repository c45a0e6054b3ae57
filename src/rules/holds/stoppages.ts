// What stops the whole team, because nothing can be read or nothing can be committed.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Hold } from '../../schedule/hold.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import { indexHeld } from '../../store/git/commit.ts';
import { homeBranch, locateRepository, ownRepository, requireHomeBranch } from '../../store/git/repository.ts';
import { openView, type View } from '../../store/read/view.ts';
import { brokenRecords } from '../../store/records/broken-records.ts';
import { describeProblem, messageOf, Refusal } from '../../task/problem.ts';
import { DAY, MINUTE } from '../../task/time.ts';
import { teamState } from '../state/team-state.ts';
import { failureHold } from './failures.ts';

export interface Reading {
  /** Null if the settings or the records cannot be read. */
  team: { view: View; state: TeamState } | null;
  stoppages: Hold[];
}

const stoppage = (message: string, action: string): Hold =>
  failureHold('Nothing starts until this is mended', message, action);

async function requireUsableGit(root: string): Promise<void> {
  const repository = ownRepository(root) ?? (await locateRepository(root));
  // Only a write may settle which branch is the team's.
  if (homeBranch(root) !== null) await requireHomeBranch(repository);
  const lock = join(repository.gitDir, 'index.lock');
  const taken = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (taken !== undefined && Math.abs(Date.now() - taken) > MINUTE) throw indexHeld(lock);
}

async function readFiles(root: string, now: number): Promise<Reading> {
  try {
    const view = await openView(root);
    const broken = brokenRecords(view, now - DAY).map((problem) => stoppage(describeProblem(problem), 'crewtab lint'));
    return { team: broken.length > 0 ? null : { view, state: teamState(view, now) }, stoppages: broken };
  } catch (error) {
    const action = error instanceof Refusal ? 'crewtab lint' : 'crewtab doctor';
    return { team: null, stoppages: [stoppage(messageOf(error), action)] };
  }
}

/** Never throws. */
export async function readTeam(root: string, now: number): Promise<Reading> {
  const [ofGit, { team, stoppages }] = await Promise.all([
    requireUsableGit(root).then(
      (): Hold[] => [],
      (error: unknown) => [stoppage(messageOf(error), 'git status')],
    ),
    readFiles(root, now),
  ]);
  return { team, stoppages: [...ofGit, ...stoppages] };
}
