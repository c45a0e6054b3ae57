import { isAhead } from '../../schedule/clock.ts';
import { activePauses, pauseOn } from '../../schedule/pauses.ts';
import { hashOf } from '../../store/files/cache.ts';
import { DIRECTIVES } from '../../store/records/coordination.ts';
import { PAUSES, readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { MINUTE, timestamp } from '../../task/time.ts';
import { isInboxUsable, sendMessage, unreadMessages } from './send.ts';

/** Cron starts a beat a moment early or late, which must not put a directive off until the next. */
const JITTER: number = MINUTE / 2;

/** Puts each standing directive that is due in the agent's inbox. Missed turns collapse into one. */
export async function sendDueDirectives(tx: Transaction, agent: string, now: number): Promise<void> {
  const directives = tx.team.roles.get(agent)?.directives ?? [];
  if (directives.length === 0 || pauseOn(agent, activePauses(readRecords(tx.files, PAUSES), now))) return;
  if (!isInboxUsable(tx, agent)) return;
  for (const directive of directives) {
    const wording = oneLine(directive.do, 2000);
    const key = hashOf(wording).slice(0, 8);
    const rows = readRecords(tx.files, DIRECTIVES);
    const last = rows.find((row) => row.agent === agent && row.key === key);
    if (last && !isAhead(last.since, now) && now + JITTER < Date.parse(last.since) + directive.every) continue;
    const text = `A standing directive is due. Add the tasks that it calls for: ${wording}`;
    if (unreadMessages(tx, agent).some((message) => message.text === text)) continue;
    const row = { agent, key, since: timestamp(now), text: oneLine(wording, 100) };
    writeRecords(tx.files, DIRECTIVES, [...rows.filter((other) => other !== last), row]);
    sendMessage(tx, agent, { from: 'crewtab', text, now });
  }
  await tx.commit({ actor: crewtabFor(agent), what: 'directive due' });
}
