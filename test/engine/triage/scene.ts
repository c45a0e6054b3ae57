// A team whose heartbeats run in this process, on a clock that the test moves and with answers that it writes.

import { onTestFinished, vi } from 'vitest';
import { inbox } from '../../../src/commands/inbox/inbox.ts';
import { heartbeat } from '../../../src/engine/commands/heartbeat.ts';
import { describeSender } from '../../../src/format/inbox.ts';
import { openView } from '../../../src/store/read/view.ts';
import { inProcess } from '../../support/runtime.ts';
import { writeFiles } from '../../support/scratch.ts';
import { makeTeam, type TeamOptions } from '../../support/team.ts';

/** Prints what `answer` wrote for this agent, once, and otherwise no actions. */
export const SCRIPTED = `if [ -f "$OUT/$CREWTAB_AGENT.sh" ]; then mv "$OUT/$CREWTAB_AGENT.sh" "$OUT/used.sh"; . "$OUT/used.sh"; else echo '{"actions":[]}'; fi`;

/** A task that starts no session, so that a test sees heartbeats alone. */
export const parked = (id: number, more = '') =>
  `## TASK-${id}: Task ${id}\n\n- **Not Before**: 2999-01-01T00:00:00Z\n${more}\n`;

export function scene(options: TeamOptions = {}) {
  const team = makeTeam({ triage: SCRIPTED, ...options });
  for (const [name, value] of Object.entries(team.env)) if (name !== 'TEST_TEAM') vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  let ahead = 0;
  const as = inProcess(team.root, { now: () => Date.now() + ahead }).runAs;
  const script = (agent, shell) => writeFiles(team.out, { [`${agent}.sh`]: shell });
  const answer = (agent, ...actions) => script(agent, `cat <<'END'\n${JSON.stringify({ actions })}\nEND\n`);
  return {
    ...team,
    as,
    script,
    answer,
    /** One heartbeat. Returns whether it called the model. */
    async beat(agent, ...actions) {
      if (actions.length > 0) answer(agent, ...actions);
      return (await as('owner', heartbeat, { agent })).triaged;
    },
    pass(ms) {
      ahead += ms;
    },
    mail: async (agent) =>
      (await as('owner', inbox, { agent })).map((message) => `${describeSender(message)}: ${message.text}`),
    task: async (id) => (await openView(team.root)).board.byId.get(id),
    prompt: (agent) => team.readOut(`prompt-triage-${agent}`),
    head: () => team.git('rev-parse', 'HEAD'),
  };
}
