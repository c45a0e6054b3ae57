// Builds the team's new folder. It changes nothing in the old one.
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isScalar, parseDocument, visit } from 'yaml';
import { readText, writeAtomically } from '../../os/files.ts';
import { git } from '../../os/git.ts';
import { CACHE, LOCAL, RUN, rolePath, SETTINGS, WORKTREES } from '../../store/files/layout.ts';
import { personIdentity, type Repository } from '../../store/git/repository.ts';
import { writeNote } from '../../store/local/notes.ts';
import { MOVED_FROM } from '../../store/migrate/wait.ts';
import { refuseSecrets } from '../../store/read/secrets.ts';
import type { Team } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import { readSettings } from '../../team/read-settings.ts';
import { carryIdentity } from '../code-repository.ts';
import { copyHistory } from './copy-history.ts';
import { teamPaths } from './team-paths.ts';

const ROLES: string = 'agents';
const rolesAreOutside = ({ root, settings }: Team): boolean =>
  relative(root, resolve(root, settings.roles)).startsWith('..');

/** The settings with each path as it is from `to`, and every other byte as it was. */
function movedSettings(team: Team, to: string): string {
  const text = readText(join(team.root, SETTINGS)) ?? '';
  const moved = (path: string): string => (/^[~/]/.test(path) ? path : relative(to, resolve(team.root, path)));
  const edits: [start: number, end: number, value: string][] = [];
  visit(parseDocument(text), {
    Pair(_, { key, value }, above): void {
      if (!isScalar(key) || !isScalar(value) || !value.range) return;
      const [name, [start, end]] = [String(key.value).toLowerCase(), value.range];
      // Above a project's own keys are the document, three maps and two pairs.
      if (name === 'path' && above.length === 6) edits.unshift([start, end, moved(value.source ?? '')]);
      if (name === 'roles' && above.length === 2 && rolesAreOutside(team)) edits.unshift([start, end, ROLES]);
    },
  });
  const result = edits.reduce(
    (edited, [start, end, value]) => edited.slice(0, start) + JSON.stringify(value) + edited.slice(end),
    text,
  );
  const { projects = {} } = readSettings(result).settings ?? {};
  const missed = Object.entries(team.settings.projects).find(
    ([name, { path }]) => projects[name]?.path !== moved(path),
  );
  if (missed === undefined) return result;
  throw new Refusal(`projects.${missed[0]}.path in ${SETTINGS} cannot be rewritten`, ['Write it out as a plain path.']);
}

/** So that Slack hears nothing twice, and misses nothing. */
function copySlackState({ gitDir, prefix }: Repository, draft: string, ids: Map<string, string>): void {
  const text = readText(join(gitDir, 'crewtab', prefix, 'slack.json'));
  const moved = text?.replace(
    /"cursor":"(\w+)"/g,
    (_, id: string) => `"cursor":${JSON.stringify(ids.get(id) ?? null)}`,
  );
  if (moved !== undefined) writeAtomically(join(draft, '.git/crewtab/slack.json'), moved);
}

/** Fills `draft`, which is to be renamed `to`. Hand edits come along as they are. */
export async function copyTeam(team: Team, repository: Repository, draft: string, to: string): Promise<void> {
  const { root, settings } = team;
  const settingsText = movedSettings(team, to);
  // A hand edit of the settings goes into the move's own commit.
  await refuseSecrets(root, settingsText);
  const { copied } = await teamPaths(team);
  const ids = await copyHistory(repository, copied, draft);
  await carryIdentity(root, draft);
  copySlackState(repository, draft, ids);

  const behind = [CACHE, WORKTREES, `${RUN}/branch.json`].map((path) => join(root, path));
  const roles = settings.agents.map((agent) => rolePath(settings, agent));
  const copy = (path: string, target: string, dereference: boolean): void => {
    const options = { recursive: true, preserveTimestamps: true, dereference, verbatimSymlinks: !dereference };
    const filter = (source: string): boolean => !behind.includes(source);
    if (existsSync(join(root, path))) cpSync(join(root, path), join(draft, target), { ...options, filter });
  };
  // A link at the top may lead into the code, by a path that is wrong from the new folder.
  for (const path of [...copied, '.env', LOCAL]) copy(path, path, !/^(workspace\/|\.crewtab$)/.test(path));
  const brought = rolesAreOutside(team) ? roles.map((path) => ROLES + path.slice(settings.roles.length)) : [];
  for (const [at, target] of brought.entries()) copy(roles[at] ?? '', target, true);

  writeFileSync(join(draft, SETTINGS), settingsText);
  writeFileSync(join(draft, '.gitignore'), `.env\n${LOCAL}/\n`);
  const present = [SETTINGS, '.gitignore', ...brought].filter((path) => existsSync(join(draft, path)));
  await git(draft, ['--literal-pathspecs', 'add', '--force', '--', ...present]);
  const { name, email } = await personIdentity(draft, 'AUTHOR');
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  await git(draft, ['commit', '-m', `Move the team beside its code (${name})\n\nActor: owner`], { env });
  writeNote(draft, MOVED_FROM, root);
}
