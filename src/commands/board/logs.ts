import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { listFolder, readText } from '../../os/files.ts';
import { requireAgent } from '../../rules/known-names.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { logFolder } from '../../store/files/layout.ts';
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

/** The latest logs of an agent, of a task or (with neither) of the team, oldest first. */
export function readLogs(root: string, { agent, task }: Filter, last: number): Log[] {
  const live = listSessions(root).filter(({ mode }) => ['work', 'review', 'plan'].includes(mode));
  const closed = (agent ? [agent] : listFolder(join(root, 'logs'))).flatMap((agent) =>
    listFolder(join(root, logFolder(agent))).flatMap((file) =>
      file.endsWith('.log') ? [{ agent, id: file.slice(0, -4) }] : [],
    ),
  );
  const written = (log: { agent: string; id: string }): number =>
    statSync(join(root, logPath(log)), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  const second = ({ id }: { id: string }): string => id.slice(0, id.indexOf('Z'));
  return [...new Map([...closed, ...live].map((log) => [log.id, log])).values()]
    .filter((log) => (agent ?? log.agent) === log.agent && (task === undefined || log.id.includes(`-${task}-`)))
    .sort((a, b) => second(a).localeCompare(second(b)) || written(a) - written(b))
    .slice(-last)
    .map((log) => {
      const text = readText(join(root, logPath(log)));
      const running = text === null && live.some((session) => session.id === log.id && isAlive(root, session));
      return { path: logPath(log), agent: log.agent, running, text: text ?? readLiveLog(root, log.id) };
    });
}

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
  run: async ({ root }, { of, last = 5 }): Promise<Log[]> => readLogs(root, await filterFor(root, of), last),
});

async function followLogs({ root, report }: Runtime, filter: Filter, last: number): Promise<never> {
  // A long session is still followed when many shorter ones have started after it.
  const read = (): Log[] => readLogs(root, filter, last + 50);
  const first = read();
  const shown = new Map(
    first
      .slice(0, -last)
      .filter(({ running }) => !running)
      .map(({ path, text }) => [path, text.length]),
  );
  if (first.length === 0) report('No logs yet. Waiting for one.');
  for (let current = ''; ; await sleep(250)) {
    for (const log of read()) {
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
