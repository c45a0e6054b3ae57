import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { readUserCrontab } from '../../os/user-crontab.ts';
import { installedBlock, readBlock } from '../../schedule/crontab.ts';
import { stagger } from '../../schedule/stagger.ts';
import { lastHeartbeat } from '../../store/local/heartbeats.ts';
import { readNote } from '../../store/local/notes.ts';
import { messageOf } from '../../task/problem.ts';
import { describeDuration, MINUTE } from '../../task/time.ts';
import { INSTALLED_AT } from '../crontab.ts';
import { type Finding, fault, fromMessage, note, ok, type Patient } from './finding.ts';

const INSTALL: string = 'Run: crewtab crontab --install';
const WAKE_CRON: string =
  'See that cron runs (Linux: systemctl status cron), that the machine stays awake, and read .crewtab/cron.log.';

function checkBlock(block: string, { team: { settings } }: Patient): Finding[] {
  const { beats, program } = readBlock(block);
  const gone = [program?.node, program?.bin].filter((path) => path !== undefined && !existsSync(path));
  const matches = JSON.stringify(beats) === JSON.stringify(stagger(settings.agents, settings.heartbeat.every));
  return [
    matches
      ? ok(`The crontab beats each agent every ${describeDuration(settings.heartbeat.every)}`)
      : fault('The crontab does not match the agents and the interval in crewtab.yaml', INSTALL),
    ...gone.map((path) => fault(`The crontab runs ${path}, which is gone`, INSTALL)),
  ];
}

function checkHeartbeats({ runtime: { root, now }, team: { settings } }: Patient): Finding {
  const beats = settings.agents.map((agent) => ({ agent, at: Date.parse(lastHeartbeat(root, agent) ?? '') || 0 }));
  const installedAt = readNote(root, INSTALLED_AT, z.number()) ?? 0;
  const late = beats.filter(({ at }) => {
    const since = Math.max(at, installedAt);
    return since > 0 && now() - since > settings.heartbeat.every + 5 * MINUTE;
  });
  if (late.length > 0) return fault(`Heartbeats are overdue: ${late.map(({ agent }) => agent).join(', ')}`, WAKE_CRON);
  const latest = Math.max(...beats.map(({ at }) => at));
  if (latest > 0) return ok(`The last heartbeat was ${describeDuration(now() - latest)} ago`);
  return note('No heartbeat has run yet', `Look again in ${describeDuration(settings.heartbeat.every)}.`);
}

export async function checkSchedule(patient: Patient): Promise<Finding[]> {
  let crontab: string;
  try {
    crontab = await readUserCrontab();
  } catch (error) {
    // A machine without cron can keep the schedule with `run`.
    return [fromMessage(messageOf(error), 'note')];
  }
  const block = installedBlock(crontab, patient.runtime.root);
  if (block !== null) return [...checkBlock(block, patient), checkHeartbeats(patient)];
  return [note('The team is not in your crontab', `${INSTALL}\nOr keep the schedule in a terminal: crewtab run`)];
}
