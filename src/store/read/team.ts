import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { readText } from '../../os/files.ts';
import { type Finder, redactor, secretFinder, type Variables } from '../../os/redact.ts';
import { strayChainNames } from '../../schedule/chains.ts';
import { fallbackEngine, usualEngine } from '../../schedule/pauses.ts';
import { type Problem, Refusal, refuseProblems } from '../../task/problem.ts';
import type { Role } from '../../team/role.ts';
import type { Settings } from '../../team/settings.ts';
import { hashOf, readCache, writeCache } from '../files/cache.ts';
import type { Draft } from '../files/draft.ts';
import { rolePath, SETTINGS, WORKTREES } from '../files/layout.ts';
import { projectFolder } from '../files/project-folder.ts';
import { readPointer } from '../git/pointer.ts';
import { findProjectSecrets, projectVariables } from './project-secrets.ts';

export interface Team {
  root: string;
  settings: Settings;
  /** Only the roles that can be used. */
  roles: Map<string, Role>;
  problems: Problem[];
  /** Why a team in format 1 cannot be migrated yet. A view or a transaction fills it in. */
  migrationWait?: string | null;
}

const isTeam = (folder: string): boolean => existsSync(join(folder, SETTINGS));

/** A worktree may hold a copy of the settings, which is not a team. */
function nearestTeam(real: string): string | null {
  for (let folder = real.split(`/${WORKTREES}/`)[0] ?? real; ; folder = dirname(folder)) {
    if (isTeam(folder)) return folder;
    if (folder === dirname(folder)) return null;
  }
}

/** The nearest folder with settings, upwards, or else the team that this folder's repository points to. */
export function locateTeam(start: string): { root: string | null; real: string } {
  const real = existsSync(start) ? realpathSync(start) : resolve(start);
  const near = nearestTeam(real);
  const isFolder = statSync(real, { throwIfNoEntry: false })?.isDirectory();
  // Most commands run at the top of a team of today's format, and start no process here.
  const isPlain = near === real && /^format: /m.test(readText(join(real, SETTINGS)) ?? '');
  if (!isFolder || real.includes(`/${WORKTREES}/`) || isPlain) return { root: near, real };
  const pointed = near === null ? readPointer(real, 'team') : (readPointer(near, 'moved') ?? pointerBelow(near, real));
  return { root: pointed !== null && isTeam(pointed) ? realpathSync(pointed) : near, real };
}

/** A code repository inside another team's folder has its own pointer. */
function pointerBelow(team: string, folder: string): string | null {
  if (folder === team) return null;
  return existsSync(join(folder, '.git')) ? readPointer(folder, 'team') : pointerBelow(team, dirname(folder));
}

export function findRoot(start: string): string {
  // Looking upwards from a mistyped folder could find another team, and act on that.
  if (!statSync(start, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal(
      `There is no folder ${resolve(start)}`,
      ["Name the team's folder, or make a team with crewtab init."],
      'not-found',
    );
  }
  const { root, real } = locateTeam(start);
  if (root !== null) return root;
  const gone = readPointer(real, 'team');
  if (gone !== null) {
    throw new Refusal(`This repository's team is no longer in ${gone}`, [
      'If it has moved, say where to: crewtab init --team DIR',
      'For a new team, run crewtab init.',
    ]);
  }
  throw new Refusal(`No ${SETTINGS} in ${real} or above it`, [
    'Make a team with crewtab init, or name one with -C DIR.',
  ]);
}

async function loadSettings(files: Draft): Promise<Settings> {
  const text = files.read(SETTINGS) ?? '';
  const cached = readCache<Settings>(files.root, 'settings', hashOf(text));
  if (cached !== null) return cached;
  const { settings, problems } = (await import('../../team/read-settings.ts')).readSettings(text);
  if (settings === null) throw refuseProblems(problems);
  writeCache(files.root, 'settings', hashOf(text), settings);
  return settings;
}

interface LoadedRole {
  role: Role | null;
  problems: Problem[];
}

const RESTRICTIONS: string[] = ['tools', 'disallowedTools', 'paths', 'tool_budget', 'maxTurns'];

async function loadRole(text: string | null, agent: string, settings: Settings): Promise<LoadedRole> {
  const path = rolePath(settings, agent);
  const error = (message: string, help: string[], line: number = 1): Problem => ({
    path,
    line,
    column: 1,
    message,
    help,
    severity: 'error',
  });
  if (text === null) {
    const example = [
      'Create it. Example:',
      '---',
      `name: ${agent}`,
      '---',
      `You are ${agent}, an engineer on this team.`,
    ];
    return { role: null, problems: [error(`${agent} is in ${SETTINGS} but has no role file`, example)] };
  }
  const { role, problems } = (await import('../../format/role/read-role.ts')).readRole(text, agent, path);
  if (role === null) return { role, problems };
  const { runnerFor } = await import('../../job/runners/runner-for.ts');
  const engines = [usualEngine(role, settings), fallbackEngine(role, settings)];
  const gaps = new Set(
    engines.flatMap((engine) =>
      engine ? runnerFor(engine.runner).unenforceable(role, role.sandbox ?? settings.sandbox) : [],
    ),
  );
  const keys = text.split('\n').map((line) => /^(\w+):/.exec(line)?.[1]);
  const lineOf = (gap: string): number => {
    const named = keys.findIndex((key) => key && RESTRICTIONS.includes(key) && gap.includes(key));
    return Math.max(0, named === -1 ? keys.indexOf('tools') : named) + 1;
  };
  const unenforced = [...gaps].map((gap) => error(gap, [], lineOf(gap)));
  return { role: gaps.size > 0 ? null : role, problems: [...problems, ...unenforced] };
}

/** A chain may name a role, so it can be checked only once the roles are read. */
function strayChains(files: Draft, team: Pick<Team, 'settings' | 'roles'>): Problem[] {
  const lines = (files.read(SETTINGS) ?? '').toLowerCase().split('\n');
  const from = lines.findIndex((line) => /^\W*chains\b/.test(line) && !line.startsWith('#'));
  return strayChainNames(team).map((name) => ({
    path: SETTINGS,
    line:
      Math.max(
        0,
        lines.findIndex((line, at) => at >= from && line.includes(name.toLowerCase())),
      ) + 1,
    column: 1,
    message: `chains has no agent or role "${name}"`,
    help: [`Use a role, or one of: ${team.settings.agents.join(', ')}`],
    severity: 'error',
  }));
}

export async function openTeam(files: Draft): Promise<Team> {
  const settings = await loadSettings(files);
  const texts = settings.agents.map((agent) => files.read(rolePath(settings, agent)));
  const key = hashOf(JSON.stringify([settings, texts]));
  let loaded = readCache<LoadedRole[]>(files.root, 'roles', key);
  if (loaded === null) {
    loaded = await Promise.all(settings.agents.map((agent, at) => loadRole(texts[at] ?? null, agent, settings)));
    writeCache(files.root, 'roles', key, loaded);
  }
  const roles = new Map(loaded.flatMap(({ role }): [string, Role][] => (role ? [[role.name, role]] : [])));
  const problems = [...loaded.flatMap(({ problems }) => problems), ...strayChains(files, { settings, roles })];
  return { root: files.root, settings, roles, problems };
}

export function dotenv(root: string): Record<string, string> {
  const entries = Object.entries(parseEnv((readText(join(root, '.env')) ?? '').trimStart()));
  return Object.fromEntries(entries.flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** The environment wins over `.env`. */
export function ownerEnvironment(root: string): Record<string, string | undefined> {
  return { ...dotenv(root), ...process.env };
}

/** The one list of where the team's real secrets are. */
export function secretFiles(root: string): Variables[] {
  return [dotenv(root), ...projectVariables(root)];
}

export function teamSecrets(root: string): Finder {
  return secretFinder(process.env, secretFiles(root));
}

export function projectFolders({ root, settings }: Team): string[] {
  return Object.values(settings.projects).map(({ path }) => projectFolder(root, path));
}

/** Before anything runs that could print one of a project's secrets. */
export function surveySecrets(team: Team): Promise<void> {
  return findProjectSecrets(team.root, projectFolders(team));
}

/** For a stream or a screen, where nothing is the owner's typing. All else goes through `redactNew`. */
export function teamRedactor(root: string): (text: string) => string {
  return redactor(teamSecrets(root));
}
