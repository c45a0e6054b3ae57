import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder, readText } from '../../os/files.ts';
import { logFolder, queuePath } from '../../store/files/layout.ts';
import { allArchivedFiles, readArchivedFiles } from '../../store/git/archived-files.ts';
import { logPath } from '../../store/local/session-log.ts';
import { listSessions, readLiveLog } from '../../store/local/sessions.ts';
import { openView, type View } from '../../store/read/view.ts';
import { oneLine } from '../../task/notices.ts';
import { command } from '../command.ts';
import { described, optional, text } from '../inputs.ts';

export interface Match {
  kind: 'task' | 'archive' | 'checkpoint' | 'review' | 'plan' | 'goal' | 'log';
  task: string | null;
  path: string;
  line: number;
  /** The line, cut down to the part around the match. */
  text: string;
}

export interface SearchResult {
  matches: Match[];
  /** The search stopped at its limit. */
  more: boolean;
}

interface Source extends Pick<Match, 'kind' | 'path'> {
  read(): string | null;
  /** Whose queue or archive it is. Any other file has its task in its name. */
  agent?: string;
}

const DEFAULT_LIMIT: number = 50;

/** Bounds the text that is in memory at once. */
const FILES_AT_ONCE: number = 250;

const latestFirst = new Intl.Collator('en', { numeric: true });
const byName = (a: { path: string }, b: { path: string }): number =>
  latestFirst.compare(b.path.replace(/.*\//, ''), a.path.replace(/.*\//, ''));

const kindOf = (path: string): Match['kind'] =>
  path.endsWith('.log')
    ? 'log'
    : ((['review', 'plan', 'goal'] as const).find((kind) => path.endsWith(`-${kind}.md`)) ?? 'checkpoint');

async function* archivedSources({ files }: View, folder: 'workspace' | 'logs'): AsyncGenerator<Source> {
  for (const table of allArchivedFiles(files)) {
    for (const rest = table.filter(({ path }) => path.startsWith(folder)).sort(byName); rest.length > 0; ) {
      const batch = rest.splice(0, FILES_AT_ONCE);
      const texts = await readArchivedFiles(files.root, batch);
      yield* batch.map(({ path, blob }) => ({ kind: kindOf(path), path, read: () => texts.get(blob) ?? null }));
    }
  }
}

/** Open work first, then the latest of each kind. */
async function* sources(view: View): AsyncGenerator<Source> {
  const { files, board } = view;
  const { root } = files;
  const file = (kind: Match['kind'], path: string): Source => ({ kind, path, read: () => readText(join(root, path)) });
  yield* files.list('queues').map((agent) => ({ ...file('task', queuePath(agent)), agent }));
  yield* board.archives.map(({ agent, path }) => ({ ...file('archive', path), agent })).sort(byName);
  yield* files
    .list('workspace')
    .filter((name) => /^TASK-\d+-(?:progress|review|plan|goal)\.md$/.test(name))
    .map((name) => file(kindOf(name), `workspace/${name}`))
    .sort(byName);
  yield* archivedSources(view, 'workspace');
  const running = listSessions(root).map(
    (session): Source => ({ kind: 'log', path: logPath(session), read: () => readLiveLog(root, session.id) }),
  );
  const closed = files.list('logs').flatMap((agent) =>
    listFolder(join(root, logFolder(agent)))
      .filter((name) => name.endsWith('.log'))
      .map((name) => file('log', `${logFolder(agent)}/${name}`)),
  );
  yield* [...new Map([...running, ...closed].map((log) => [log.path, log])).values()].sort(byName);
  yield* archivedSources(view, 'logs');
}

async function taskAt(view: View, { agent, path }: Source, line: number): Promise<string | null> {
  if (agent === undefined) return /\bTASK-\d+/.exec(path)?.[0] ?? null;
  const { tasks, unusable } = await view.queues.parse({ agent, path });
  const above = [...tasks, ...unusable].filter((task) => task.line <= line);
  return above.sort((a, b) => a.line - b.line).at(-1)?.id ?? null;
}

function excerpt(line: string, at: number): string {
  const start = Math.max(0, at - 60);
  return oneLine((start > 0 ? '…' : '') + line.slice(start, start + 1000).replace(/^[\udc00-\udfff]/, ''), 200);
}

export const search = command({
  name: 'search',
  summary: 'Find text in tasks, archives, checkpoints, reviews and logs',
  callers: 'anyone',
  input: z.strictObject({
    text: described(text.check(z.maxLength(1000)), 'What to find within a line: literal, in any letter case'),
    limit: optional(z.int().check(z.positive(), z.maximum(1000)), `How many lines at most (default ${DEFAULT_LIMIT})`),
  }),
  async run({ root }, { text, limit = DEFAULT_LIMIT }): Promise<SearchResult> {
    const view = await openView(root);
    const pattern = new RegExp(text.normalize().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
    const matches: Match[] = [];
    for await (const source of sources(view)) {
      const whole = (source.read() ?? '').normalize();
      if (!pattern.test(whole)) continue;
      for (const [index, content] of whole.split(/\r\n?|\n/).entries()) {
        const at = content.search(pattern);
        if (at === -1) continue;
        if (matches.length === limit) return { matches, more: true };
        const [{ kind, path }, line] = [source, index + 1];
        matches.push({ kind, task: await taskAt(view, source, line), path, line, text: excerpt(content, at) });
      }
    }
    return { matches, more: false };
  },
});
