import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runCommands } from '../../forge/run-commands.ts';
import { allowedEnvironment } from '../../job/environment.ts';
import { endProcesses } from '../../os/end-processes.ts';
import { isInboxUsable, sendMessage } from '../../rules/messages/send.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { activePauses, pauseOn } from '../../schedule/pauses.ts';
import { hashOf } from '../../store/files/cache.ts';
import { Draft } from '../../store/files/draft.ts';
import { RUN } from '../../store/files/layout.ts';
import { redactNew } from '../../store/read/secrets.ts';
import { openTeam } from '../../store/read/team.ts';
import { WATCHES } from '../../store/records/coordination.ts';
import { PAUSES, readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine, tailOf } from '../../task/notices.ts';
import { timestamp } from '../../task/time.ts';

export interface FailedWatch {
  key: string;
  command: string;
  output: string;
}

/** Outside the team's lock, under the agent's heartbeat lock. Null if the agent is paused or its role unreadable. */
export async function runWatches({ root, now }: Runtime, agent: string): Promise<FailedWatch[] | null> {
  const files = new Draft(root);
  const { roles, settings } = await openTeam(files);
  const commands = roles.get(agent)?.watch;
  if (commands === undefined) return null;
  if (commands.length === 0) return [];
  if (pauseOn(agent, activePauses(readRecords(files, PAUSES), now()))) return null;
  const dir = join(root, RUN, 'watches', agent);
  const place = { cwd: root, dir, env: allowedEnvironment(process.env, []), timeoutMs: settings.limits.watch_time };
  // A heartbeat that was killed may have left its watch running.
  await endProcesses(dir);
  const failed: FailedWatch[] = [];
  for (const command of new Set(commands)) {
    const { ok, output } = await runCommands({ ...place, commands: [command] });
    const key = hashOf(command).slice(0, 8);
    if (ok) continue;
    // It goes into a prompt, which no commit carries.
    const [shown = ''] = await redactNew(root, [output]);
    failed.push({ key, command: oneLine(command, 200), output: tailOf(shown, 600) });
  }
  rmSync(dir, { recursive: true, force: true });
  return failed;
}

/** A watch that begins to fail is one message, whatever it prints later. Once it passes, it can fail anew. */
export async function recordWatches(tx: Transaction, agent: string, failed: FailedWatch[], now: number): Promise<void> {
  if (!isInboxUsable(tx, agent)) return;
  const rows = readRecords(tx.files, WATCHES);
  const lasting = rows.filter((row) => row.agent !== agent || failed.some(({ key }) => key === row.key));
  const fresh = failed.filter(({ key }) => !rows.some((row) => row.agent === agent && row.key === key));
  if (fresh.length === 0 && lasting.length === rows.length) return;
  const added = fresh.map(({ key, command }) => ({ agent, key, since: timestamp(now), text: command }));
  writeRecords(tx.files, WATCHES, [...lasting, ...added]);
  for (const { command, output } of fresh)
    sendMessage(tx, agent, { from: 'crewtab', text: `Your watch has begun to fail: ${command}\n${output}`, now });
  await tx.commit({ actor: crewtabFor(agent), what: fresh.length > 0 ? 'watch failed' : 'watch recovered' });
}
