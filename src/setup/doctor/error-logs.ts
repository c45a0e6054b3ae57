import { statSync } from 'node:fs';
import { join } from 'node:path';
import { SUPERVISOR_LOG } from '../../engine/start/launch.ts';
import { readText } from '../../os/files.ts';
import { LOCAL } from '../../store/files/layout.ts';
import { DAY, describeDuration } from '../../task/time.ts';
import { type Finding, fault, note, ok, type Patient } from './finding.ts';

/** As scripts/cron.sh writes it. */
const FAILED_BEAT = /^(\S+Z) crewtab .* failed with exit code/gm;

/** A heartbeat that failed in the last round is a fault. An older error, or a warning, is a note. */
export async function checkErrorLogs({ runtime: { root, now }, team }: Patient): Promise<Finding[]> {
  const findings = [`${LOCAL}/cron.log`, SUPERVISOR_LOG].flatMap((path) => {
    const text = readText(join(root, path))?.trim();
    const age = text ? now() - statSync(join(root, path)).mtimeMs : Number.POSITIVE_INFINITY;
    if (!text || age > DAY) return [];
    const failing = [...text.matchAll(FAILED_BEAT)].some(
      ([, at = '']) => now() - Date.parse(at) < team.settings.heartbeat.every,
    );
    const end = text.split('\n').slice(-4);
    const detail = [`${path} ends, ${describeDuration(age)} ago:`, ...end.map((line) => `> ${line.slice(0, 300)}`)];
    return [(failing ? fault : note)(detail.join('\n'), 'Mend what it names, then delete the file.')];
  });
  return findings.length > 0 ? findings : [ok('No errors from cron or the sessions in the last day')];
}
