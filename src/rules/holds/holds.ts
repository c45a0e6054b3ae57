// The one list of what holds work up. `status`, the dashboard and Slack all read it, and reading it needs no commit.

import type { Hold } from '../../schedule/hold.ts';
import type { TeamState } from '../../schedule/team-state.ts';
import type { View } from '../../store/read/view.ts';
import { messageOf } from '../../task/problem.ts';
import { undeliveredMessages } from '../state/unread.ts';
import { failureHold, failures } from './failures.ts';
import { brokenFiles, lateSync, withheldEdits } from './files.ts';
import { refusedIssues } from './issues.ts';
import { caps, pauses, publishes, shortage } from './limits.ts';
import { crashingSessions, deadSessions, obstacles } from './sessions.ts';
import { type Reading, readTeam } from './stoppages.ts';
import { takenFolders } from './taken.ts';
import { upstreams } from './upstreams.ts';
import { missingWorkers } from './workers.ts';

type Cause = (view: View, state: TeamState) => Hold[] | Promise<Hold[]>;

/** To add a cause, add its function here, and a row to test/rules/holds.test.ts. */
const CAUSES: Cause[] = [
  failures,
  brokenFiles,
  withheldEdits,
  pauses,
  caps,
  shortage,
  crashingSessions,
  obstacles,
  undeliveredMessages,
  publishes,
  lateSync,
  upstreams,
  missingWorkers,
  takenFolders,
  refusedIssues,
];

export interface Holds extends Pick<Reading, 'team'> {
  holds: Hold[];
  /** Nothing can be written, and the files may not be the team's: a hold that is missing here may not have ended. */
  stopped: boolean;
}

/** A cause that cannot be looked into is a hold itself, and hides no other. */
async function lookInto(find: () => Hold[] | Promise<Hold[]>): Promise<Hold[]> {
  try {
    return await find();
  } catch (error) {
    return [failureHold('crewtab cannot tell whether work is held up', messageOf(error), 'crewtab doctor')];
  }
}

/** Never throws. */
export async function readHolds(root: string, now: number): Promise<Holds> {
  const { team, stoppages } = await readTeam(root, now);
  const foreseen = team ? await Promise.all(CAUSES.map((cause) => lookInto(() => cause(team.view, team.state)))) : [];
  const stopped = stoppages.length > 0;
  const all = [
    ...stoppages,
    ...(await lookInto(() => deadSessions(root))),
    ...foreseen.flat().map((hold) => (stopped ? { ...hold, quiet: true } : hold)),
  ];
  return { team, stopped, holds: all.filter(({ key }, at) => all.findIndex((other) => other.key === key) === at) };
}
