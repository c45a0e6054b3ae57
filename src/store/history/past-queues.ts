// The queues and archives as past commits hold them.
import { randomUUID } from 'node:crypto';
import type { ParsedQueue, QueuePlace } from '../../format/queue/read/parsed-queue.ts';
import { git, tryGit } from '../../os/git.ts';
import { SECOND } from '../../task/time.ts';
import { loadQueueFormat } from '../files/queue-files.ts';

/** Null for a path that is neither a queue nor an archive. */
export function placeOf(path: string): QueuePlace | null {
  const agent = /^queues\/([^/]+)\/(?:TASK_QUEUE|archive\/[^./][^/]*)\.md$/.exec(path)?.[1];
  return agent === undefined ? null : { agent, path };
}

/** Many files' texts from one git process, by object ID. */
export async function readBlobs(root: string, blobs: string[]): Promise<Map<string, string>> {
  if (blobs.length === 0) return new Map();
  const mark = randomUUID();
  const input = `${[...new Set(blobs)].join('\n')}\n`;
  const output = await git(root, ['cat-file', `--batch=${mark}%(objectname)`], { input });
  return new Map(
    `\n${output}`.split(`\n${mark}`).map((entry) => {
      const end = entry.indexOf('\n');
      return [entry.slice(0, end), entry.slice(end + 1)];
    }),
  );
}

/** The commit that the branch stood on then. Null before the first. */
export async function commitAt(root: string, time: number): Promise<string | null> {
  const before = `--min-age=${Math.max(0, Math.floor(time / SECOND))}`;
  return (await tryGit(root, ['rev-list', '-1', '--first-parent', before, 'HEAD', '--'])).stdout.trim() || null;
}

export async function queuesAt(
  root: string,
  commit: string,
  wanted: (place: QueuePlace) => boolean,
): Promise<ParsedQueue[]> {
  const entries = (await git(root, ['ls-tree', '-r', '-z', commit, '--', 'queues'])).split('\0');
  const files = entries.flatMap((entry) => {
    const [, blob = '', path = ''] = /^\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    const place = placeOf(path);
    return place !== null && wanted(place) ? [{ blob, place }] : [];
  });
  const blobs = files.map(({ blob }) => blob);
  const [texts, { parseQueue }] = await Promise.all([readBlobs(root, blobs), loadQueueFormat()]);
  return files.map(({ blob, place }) => parseQueue(texts.get(blob) ?? '', place));
}
