import { crewtabFor } from '../../task/actor.ts';
import { TEAM_FORMAT } from '../../team/settings.ts';
import { queuePath, SETTINGS } from '../files/layout.ts';
import { isFormat1 } from '../migrate/is-format-1.ts';
import { keptFromSync } from '../migrate/kept-from-sync.ts';
import { markSettings } from '../migrate/mark-settings.ts';
import { applySteps, assumeSteps, STEPS } from '../migrate/steps.ts';
import { migrationWait } from '../migrate/wait.ts';
import { otherHost } from '../records/host-clone.ts';
import type { Transaction } from './transaction.ts';

/** For settings that name no format. True if they now do. If not, the transaction reads as if they did. */
export async function migrateTeam(tx: Transaction): Promise<boolean> {
  const { files, queues } = tx;
  const team = { files, queues, settings: tx.team.settings };
  const isOld = await isFormat1(files);
  if (!isOld && tx.withheld.has(SETTINGS)) return false;
  const faulty = [...[...tx.board.unreadable.keys()].map(queuePath), ...tx.withheld.keys()];
  if (isOld) tx.team.migrationWait = migrationWait(files.root, team.settings, faulty);
  if (isOld && (tx.team.migrationWait !== null || (await otherHost(tx)) !== null)) {
    await assumeSteps(team);
    await tx.reread();
    return false;
  }
  if (isOld) for (const step of STEPS) await step.prepare?.(team);
  const done = isOld ? await applySteps(team) : [];
  files.write(SETTINGS, markSettings(files.read(SETTINGS) ?? '', isOld, keptFromSync(files.root, team.settings)));
  await tx.reread();
  const carried = isOld ? await Promise.all(STEPS.map((step) => step.trailers?.(team) ?? [])) : [];
  return tx.commit({
    trailers: carried.flat(),
    actor: crewtabFor('crewtab'),
    what: isOld ? `migrated to format ${TEAM_FORMAT}` : `${SETTINGS}: format ${TEAM_FORMAT}`,
    body: isOld ? ['Every clone now needs crewtab 0.2 or later.', ...done].join('\n') : null,
  });
}
