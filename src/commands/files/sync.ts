import * as z from 'zod/mini';
import { Draft } from '../../store/files/draft.ts';
import { findRemote } from '../../store/git/remote.ts';
import { moveWait } from '../../store/migrate/wait.ts';
import { openTeam } from '../../store/read/team.ts';
import { takeHost } from '../../store/records/host-clone.ts';
import { loadSync, syncQuietly } from '../../store/sync/at-heartbeat.ts';
import type { Synced } from '../../store/sync/sync.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { optional } from '../inputs.ts';

export const sync = command({
  name: 'sync',
  summary: "Take in the remote's changes to the team, and push this clone's",
  callers: ['owner'],
  input: z.strictObject({
    takeHost: optional(z.boolean(), "Run the team's sessions in this clone from now on, and in no other"),
  }),
  async run(context, input): Promise<Synced> {
    const { root, actor } = context;
    const remote = await findRemote(root);
    if (remote === null) throw new Refusal('This team has no remote', ['Add one: git remote add origin URL']);
    const team = await openTeam(new Draft(root));
    const wait = moveWait(root, team.settings);
    if (wait !== null) throw new Refusal(wait, ['Until then, git pull and git push carry the team with the code.']);
    if (input.takeHost) {
      await syncQuietly(root, remote, false);
      await change(context, async (tx) => {
        await takeHost(tx);
        await tx.commit({ actor, what: 'host moved' });
      });
      context.report('Sessions run in this clone now. Any other stops starting them once it has this commit.');
    }
    const synced = await (await loadSync()).syncWith(root, remote, { timeoutMs: 2 * MINUTE, push: true });
    await context.carryOut({ kind: 'post', team });
    return synced;
  },
});
