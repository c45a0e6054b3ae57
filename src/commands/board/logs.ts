import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { listFolder, readText } from '../../os/files.ts';
import { requireAgent } from '../../rules/known-names.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { Draft } from '../../store/files/draft.ts';
import { logFolder } from '../../store/files/layout.ts';
import { allArchivedFiles, archivedFilesOf, NOT_IN_CLONE, readArchivedFiles } from '../../store/git/archived-files.ts';
import { logPath } from '../../store/local/session-log.ts';
import { isAlive, listSessions, readLiveLog } from '../../store/local/sessions.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import { command } from '../command.ts';
import { name, optional, spelledId } from '../inputs.ts';

export interface Log {
  /** Where it is committed, or will be. */
  path: string;
  agent: string;
  running: boolean;
  text: string;
}

interface Filter {
  agent?: string;
  task?: string;
}

interface Entry {
  agent: string;
  id: string;
  /** Only for one that is out of the tree. */
  blob?: string;
}

const isWanted = (log: Entry, { agent, task }: Filter): boolean =>
  (agent ?? log.agent) === log.agent && (task === undefined || log.id.includes(`-${task}-`));

/** No more than can be among the latest. */
function archivedLogs(root: string, filter: Filter, last: number): Entry[] {
  const files = new Draft(root);
  let latest: Entry[] = [];
  for (const table of filter.task === undefined ? allArchivedFiles(files) : [archivedFilesOf(files, filter.task)]) {
    const logs = table.flatMap(({ path, blob }): Entry[] => {
      const [, agent, id] = /^logs\/([^/]+)\/([^/]+)\.log$/.exec(path) ?? [];
      return agent && id && isWanted({ agent, id }, filter) ? [{ agent, id, blob }] : [];
    });
    latest = [...latest, ...logs].sort((a, b) => Number(a.id > b.id) - Number(a.id < b.id)).slice(-last);
  }
  return latest;
}

/** The latest logs of an agent, of a task or (with neither) of the team, oldest first. */
async function readLogs(root: string, filter: Filter, last: number, archived: Entry[]): Promise<Log[]> {
  const live = listSessions(root).filter(({ mode }) => ['work', 'review', 'plan'].includes(mode));
  const closed = (filter.agent ? [filter.agent] : listFolder(join(root, 'logs'))).flatMap((agent) =>
    listFolder(join(root, logFolder(agent))).flatMap((file) =>
      file.endsWith('.log') ? [{ agent, id: file.slice(0, -4) }] : [],
    ),
  );
  const written = (log: Entry): number =>
    log.blob ? 0 : (statSync(join(root, logPath(log)), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  const second = ({ id }: Entry): string => id.slice(0, id.indexOf('Z'));
  const chosen = [...new Map<string, Entry>([...archived, ...closed, ...live].map((log) => [log.id, log])).values()]
    .filter((log) => isWanted(log, filter))
    .sort((a, b) => second(a).localeCompare(second(b)) || written(a) - written(b))
    .slice(-last);
  const texts = await readArchivedFiles(
    root,
    chosen.flatMap((log) => (log.blob ? [{ path: logPath(log), blob: log.blob }] : [])),
  );
  return chosen.map((log) => {
    const text = log.blob ? (texts.get(log.blob) ?? NOT_IN_CLONE) : readText(join(root, logPath(log)));
    const running = text === null && live.some((session) => session.id === log.id && isAlive(root, session));
    return { path: logPath(log), agent: log.agent, running, text: text ?? readLiveLog(root, log.id) };
  });
}

const readAllLogs = (root: string, filter: Filter, last: number): Promise<Log[]> =>
  readLogs(root, filter, last, archivedLogs(root, filter, last));

const WHICH = {
  of: optional(name, 'An agent or a task; by default the whole team'),
  last: optional(z.int().check(z.positive()), 'How many logs (default 5)'),
};

async function filterFor(root: string, of: string | undefined): Promise<Filter> {
  if (!of) return {};
  const view = await openView(root);
  const id = spelledId(of);
  return id ? { task: (await anyTask(view, id)).id } : { agent: requireAgent(of, view.team.settings) };
}

/** For a front end that waits for an answer, and so cannot follow. */
export const latestLogs = command({
  name: 'logs',
  summary: 'Show the latest session logs, running sessions included',
  callers: 'anyone',
  input: z.strictObject(WHICH),
  run: async ({ root }, { of, last = 5 }): Promise<Log[]> => readAllLogs(root, await filterFor(root, of), last),
});

async function followLogs({ root, report }: Runtime, filter: Filter, last: number): Promise<never> {
  // A long session is still followed when many shorter ones have started after it.
  const read = (): Promise<Log[]> => readLogs(root, filter, last + 50, []);
  const present = await read();
  const first = await readAllLogs(root, filter, last);
  const shown = new Map(
    present
      .filter(({ path, running }) => !running && !first.some((log) => log.path === path))
      .map(({ path, text }) => [path, text.length]),
  );
  if (first.length === 0) report('No logs yet. Waiting for one.');
  for (let [current, logs] = ['', first]; ; logs = await sleep(250).then(read)) {
    for (const log of logs) {
      const { path, text } = log;
      const from = shown.get(path) ?? 0;
      if (text.length <= from) continue;
      report(`${path === current ? '' : `==> ${path}\n`}${text.slice(from).trimEnd()}`, {
        ...log,
        text: text.slice(from),
      });
      shown.set(path, text.length);
      current = path;
    }
  }
}

export const logs = command({
  ...latestLogs,
  input: z.strictObject({
    ...WHICH,
    follow: optional(z.boolean(), 'Keep showing new lines until interrupted. As JSON, one object to a line'),
  }),
  run: async (context, { of, last = 5, follow }): Promise<Log[]> =>
    follow ? followLogs(context, await filterFor(context.root, of), last) : latestLogs.run(context, { of, last }),
});
