// Why a job of Actions failed. Only its log says, and an agent cannot open that.
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { tailOf } from '../../task/notices.ts';
import { type GitHub, unless } from './api.ts';
import type { CiJob } from './ci.ts';

/** A step begins with a group that holds its script and its variables. */
const STEP = /^(?=##\[group\]Run |Post job cleanup\.)/m;
const PREAMBLE = /^##\[group\](Run .*)\n[\s\S]*?^##\[endgroup\]\n/m;
const ERROR: string = '##[error]';

function abridge(step: string, limit: number): string {
  if (step.length <= limit) return step;
  const [command = '', ...lines] = step.split('\n');
  const tail = tailOf(lines.join('\n'), limit * 0.7);
  // A long run names its failures well before its end.
  const earlier = lines.slice(0, -tail.split('\n').length).filter((line) => /\b(error|fail(ed)?|not ok)\b/i.test(line));
  return [tailOf(command, 200), tailOf(earlier.slice(0, 20).join('\n'), limit * 0.2), '…', tail]
    .filter(Boolean)
    .join('\n');
}

/** The steps that ended in an error, or else the log's end. */
export function failingPart(log: string, limit: number): string {
  const plain = stripVTControlCharacters(log.replace(/\r\n?/g, '\n').replace(/^\uFEFF?\d{4}-[\d-]+T[\d:.]+Z /gm, ''));
  const failed = plain
    .split(STEP)
    .filter((step) => step.includes(ERROR))
    .slice(0, 3);
  if (failed.length === 0) return tailOf(plain.trim(), limit);
  const tidy = (step: string): string =>
    step
      .replace(PREAMBLE, '$1\n')
      .replace(/^##\[(?:end)?group\]\n?/gm, '')
      .replaceAll(ERROR, 'Error: ')
      .trim();
  return failed.map((step) => abridge(tidy(step), limit / failed.length)).join('\n\n');
}

/** A log comes from other storage than the API's, as text or as bytes. */
const logSchema = z.union([z.string(), z.instanceof(ArrayBuffer)]);

/** Null if nothing says why, as when an unpaid bill kept the job from starting. */
export async function explainFailure(
  hub: GitHub,
  { detail, logId, needsLog }: CiJob,
  limit: number,
): Promise<string | null> {
  if (logId === null) return tailOf(detail, limit);
  const log = await unless([403, 404, 410], hub.call('GET', `/actions/jobs/${logId}/logs`, logSchema));
  if (log === null) return needsLog ? null : tailOf(detail, limit);
  const text = typeof log === 'string' ? log : new TextDecoder().decode(log);
  return `${tailOf(detail, limit / 4)}\n${failingPart(text, limit)}`;
}
