// Which files are the team's, in a folder that it shares with code. Paths are from that folder.
import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { listFolder, readText } from '../../os/files.ts';
import { git } from '../../os/git.ts';
import { logFolder, queuePath, RULES, rolePath, SETTINGS, STATUS } from '../../store/files/layout.ts';
import type { Team } from '../../store/read/team.ts';

export interface TeamPaths {
  /** All that the team needs. */
  copied: string[];
  /** Of those, what the code has no use for. */
  removed: string[];
}

/** The files that a runner or a `watch` names. */
function programs({ root, settings, roles }: Team): string[] {
  const runners = [settings.runner, ...[...roles.values()].flatMap((role) => [role.runner, role.fallback?.runner])];
  const words = [
    ...runners.flatMap((runner) => (typeof runner === 'object' ? Object.values(runner).flat() : [])),
    ...[...roles.values()].flatMap(({ watch }) => watch.flatMap((command) => command.split(/[\s;|&'"]+/))),
  ];
  const files = words.map((word) => resolve(root, String(word)));
  return files.filter((path) => existsSync(path) && statSync(path).isFile()).map((path) => relative(root, path));
}

export async function teamPaths(team: Team): Promise<TeamPaths> {
  const { root, settings } = team;
  const inFolder = (folder: string): string[] => listFolder(join(root, folder)).map((name) => `${folder}/${name}`);
  const log = ['log', '--grep=^Actor: ', '--diff-filter=A', '--no-renames', '--relative', '--name-only', '-z'];
  const made = (await git(root, [...log, '--format=', '--all', '--'])).split('\0');
  const madeIn = (folder: string): string[] =>
    made.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.split('/', 2).join('/'));
  const queues = listFolder(join(root, 'queues')).filter((agent) => existsSync(join(root, queuePath(agent))));
  const agents = [...new Set([...settings.agents, ...queues])];
  const own = [
    SETTINGS,
    'crewtab.schema.json',
    ...agents.flatMap((agent) => [`queues/${agent}`, logFolder(agent)]),
    ...inFolder('workspace').filter((path) => path.startsWith('workspace/TASK-')),
    ...['queues', 'workspace', 'records', 'logs'].flatMap(madeIn),
  ];
  // These may have been the owner's before there was a team. They go only if crewtab added them.
  const shared = [
    ...[RULES, STATUS, 'crontab.example', '.env.example'],
    ...settings.agents.map((agent) => rolePath(settings, agent)),
    ...madeIn(settings.roles).filter((path) => path.endsWith('.md')),
    ...inFolder('records').filter((path) => /\.md$|\/(spending|reflections)$/.test(path)),
    ...inFolder('scripts').filter((path) => path.endsWith('.sh') && readText(join(root, path))?.includes('crewtab')),
  ];
  const inside = (paths: string[]): string[] =>
    [...new Set(paths.map((path) => relative(root, resolve(root, path))))].filter((path) => !path.startsWith('../'));
  const laidOut = inside(shared).filter((path) => made.includes(path) && !path.startsWith('.claude/'));
  return { copied: inside([...own, ...shared, ...programs(team)]), removed: inside([...own, ...laidOut]) };
}
