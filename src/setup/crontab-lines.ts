import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { NAMED_RUNNERS, runnerFor } from '../job/runners/runner-for.ts';
import { readText } from '../os/files.ts';
import { type CronTeam, crontabBlock } from '../schedule/crontab.ts';
import type { Settings } from '../team/settings.ts';

const SCRIPT = 'scripts/cron.sh';
const SYSTEM = ['/usr/bin', '/bin'];

/** The user's PATH, so that sessions and checks find what they find in a shell, less what belongs to this shell only. */
function cronPath(settings: Settings, node: string, path: string): CronTeam['path'] {
  const lasting = path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !/\/node_modules\/|[\r\n]/.test(folder) && existsSync(folder))
    // fnm gives each shell a link of its own.
    .map((folder) => (folder.includes('fnm_multishells') ? realpathSync(folder) : resolve(folder)));
  const folders = [...new Set([...lasting, dirname(node), ...SYSTEM])];
  const runners = [...Object.values(NAMED_RUNNERS), runnerFor(settings.runner)];
  const programs = ['git', 'npm', 'crewtab', ...runners.flatMap(({ command }) => command.slice(0, 1))];
  const homes = programs.map((program) => folders.find((folder) => existsSync(join(folder, program))));
  const needed = new Set([...homes, dirname(node), ...SYSTEM]);
  return folders.map((folder) => ({ folder, needed: needed.has(folder) }));
}

/** The team's block for this machine. `bin` is crewtab's own bin/crewtab.js, or a link to it. */
export function teamCrontab(
  root: string,
  settings: Settings,
  [node, bin]: [node: string, bin: string],
  env: Record<string, string | undefined>,
): string {
  // The team's own copy outlives a move of crewtab. A team that was laid out by hand has none, or the user's.
  const isOurs = (path: string): boolean => readText(join(root, path))?.includes('CREWTAB_BIN') ?? false;
  const script = [SCRIPT, 'scripts/crewtab.sh'].every(isOurs) ? SCRIPT : join(realpathSync(bin), '../..', SCRIPT);
  const path = cronPath(settings, node, env.PATH ?? '');
  return crontabBlock({ root, agents: settings.agents, everyMs: settings.heartbeat.every, script, node, bin, path });
}

/** The text of crontab.example. */
export function exampleCrontab(settings: Settings): string {
  const block = crontabBlock({
    root: '/path/to/team',
    agents: settings.agents,
    everyMs: settings.heartbeat.every,
    script: SCRIPT,
    node: '/path/to/node',
    bin: '/path/to/crewtab',
    path: ['/usr/local/bin', ...SYSTEM].map((folder) => ({ folder, needed: true })),
  });
  const advice =
    '# `crewtab crontab` prints these lines with your own paths, and `crewtab crontab --install` installs them.';
  return `${advice}\n${block}`;
}
