// What the gate makes of a change before it runs anything: its tier, and whether it may be merged at all.
import { posix } from 'node:path';
import { type ChangedFile, changedFiles, type TwoTrees } from '../../forge/changed-files.ts';
import { leakingFiles } from '../../forge/leaks.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { excessIn, nestedRepositories, newConflictMarkers, strayLinks } from '../../forge/stowaways.ts';
import { leakableSecrets, type Variables } from '../../os/redact.ts';
import type { Objection, Work } from '../../schedule/gate.ts';
import { secretFiles, surveySecrets, type Team } from '../../store/read/team.ts';
import type { Task } from '../../task/task.ts';
import { tierOfChange } from './tier.ts';

export function objection(headline: string, paths: string[]): Objection | null {
  return paths.length === 0
    ? null
    : { headline: `${headline}: ${paths.slice(0, 5).join(', ')}`, detail: paths.join('\n') };
}

export async function outsideRole(team: Team, task: Task, paths: string[]): Promise<Objection | null> {
  const allowed = team.roles.get(task.agent)?.paths;
  if (allowed === undefined) return null;
  const isAllowed = (await import('../../team/globs.ts')).globMatcher(allowed);
  return objection(
    `It changes paths outside ${task.agent}'s role (${allowed.join(', ')})`,
    paths.filter((path) => !isAllowed(path)),
  );
}

export function knownSecrets({ root }: Team): string[] {
  return leakableSecrets(process.env, secretFiles(root));
}

/** An author cannot see the owner's variables, so it is told whose value it has written. */
async function leakIn(team: Team, trees: TwoTrees, files: ChangedFile[]): Promise<Objection | null> {
  const leak = objection('It puts a secret into', await leakingFiles(trees, files, knownSecrets(team)));
  if (leak === null) return null;
  const [env, envFiles] = [process.env, secretFiles(team.root)];
  const names: string[] = [];
  for (const name of new Set([env, ...envFiles].flatMap(Object.keys))) {
    const only = (variables: Variables): Variables => ({ [name]: variables[name] });
    if ((await leakingFiles(trees, files, leakableSecrets(only(env), envFiles.map(only)))).length > 0) names.push(name);
  }
  return {
    ...leak,
    detail: `${leak.detail}\nIt is the value of ${names.join(' and of ')}. Use the variable, or a made-up value.`,
  };
}

/** What may not land, whoever wrote it. The limits come first, so that nothing reads what is past them. */
export async function harmIn(team: Team, trees: TwoTrees, files: ChangedFile[]): Promise<Objection | null> {
  return (
    excessIn(files) ??
    (await leakIn(team, trees, files)) ??
    objection('It adds a link out of the project, or to its secrets', await strayLinks(trees, files)) ??
    objection('It adds a git repository that is no submodule', await nestedRepositories(trees, files)) ??
    objection('It leaves conflict markers in', await newConflictMarkers(trees))
  );
}

export async function screenChange(
  team: Team,
  task: Task,
  project: Project,
  trees: TwoTrees,
): Promise<Omit<Work, 'commit'>> {
  const [files, { subfolder }] = await Promise.all([changedFiles(trees), openRepository(project), surveySecrets(team)]);
  const fromProject = (path: string): string => posix.relative(`/${subfolder}`, `/${path}`);
  return {
    hasCode: files.length > 0,
    tier: await tierOfChange(team.settings, project, trees, files, fromProject),
    objection:
      (await harmIn(team, trees, files)) ??
      (await outsideRole(
        team,
        task,
        files.map(({ path }) => fromProject(path)),
      )),
  };
}
