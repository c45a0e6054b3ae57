import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { listFolder } from '../../os/files.ts';
import { tryGit } from '../../os/git.ts';
import { hashOf } from '../../store/files/cache.ts';
import { Draft } from '../../store/files/draft.ts';
import { RUN, rolePath, SETTINGS } from '../../store/files/layout.ts';
import { isAlive, listSessions, liveLogPath } from '../../store/local/sessions.ts';
import { openTeam } from '../../store/read/team.ts';
import { SECOND } from '../../task/time.ts';
import { command } from '../command.ts';
import { optional } from '../inputs.ts';

/** Each changes when what it names does. Logs are apart, since they change far more often than the rest. */
export interface Versions {
  team: string;
  logs: string;
}

const LONGEST_WAIT: number = 25 * SECOND;
/** Checkpoints and reviews that are looked at one by one. An older one, saved in place, shows when the wait ends. */
const MOST_NOTES: number = 200;

function stamp(paths: string[], extra: unknown[] = []): string {
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return hashOf(JSON.stringify([stats.map((stat) => [stat?.ino, stat?.size, stat?.ctimeMs]), extra])).slice(0, 12);
}

/** Looking beats being told: file events miss an editor's rename, a link's target and a supervisor's death. */
function versions(root: string, fixed: string[]): Versions {
  const inside = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));
  const sessions = listSessions(root);
  const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const queues = inside(join(root, 'queues')).filter(isFolder);
  const records = inside(join(root, 'records'));
  const paths = [
    ...fixed,
    ...queues.flatMap(inside),
    ...records,
    ...records.filter(isFolder).flatMap((folder) => inside(folder).slice(-2)),
  ];
  return {
    team: stamp(
      paths,
      sessions.map((session) => [session.id, isAlive(root, session)]),
    ),
    logs: stamp(sessions.map(({ id }) => liveLogPath(root, id))),
  };
}

async function fixedPaths(root: string): Promise<string[]> {
  const gitFiles = ['HEAD', 'logs/HEAD', 'refs/heads', 'reftable'].flatMap((name) => ['--git-path', name]);
  const { stdout } = await tryGit(root, ['rev-parse', '--path-format=absolute', ...gitFiles]);
  // Broken settings name no roles, and their mending must still be seen.
  const settings = (await openTeam(new Draft(root)).catch(() => null))?.settings;
  const roles = settings?.agents.map((agent) => rolePath(settings, agent)) ?? [];
  const notes = listFolder(join(root, 'workspace')).filter((name) => name.endsWith('.md'));
  const latest = notes.sort(new Intl.Collator('en', { numeric: true }).compare).slice(-MOST_NOTES);
  const own = [SETTINGS, 'workspace', `${RUN}/heartbeats`, ...roles, ...latest.map((name) => `workspace/${name}`)];
  return [...stdout.split('\n').filter(Boolean), ...own.map((path) => join(root, path))];
}

export const changes = command({
  name: 'changes',
  summary: 'Wait until a commit, a hand edit or a session changes the team, for 25 seconds at most',
  callers: 'anyone',
  input: z.strictObject({
    team: optional(z.string(), 'From the last answer. Without it, the answer comes at once'),
    logs: optional(z.string(), 'From the last answer, to hear of new lines in running logs too'),
  }),
  async run({ root }, seen): Promise<Versions> {
    const fixed = await fixedPaths(root);
    for (const deadline = performance.now() + LONGEST_WAIT; ; await sleep(100, null, { ref: false })) {
      const now = versions(root, fixed);
      if (now.team !== seen.team || now.logs !== (seen.logs ?? now.logs) || performance.now() > deadline) return now;
    }
  },
});
