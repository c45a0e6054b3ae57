import { existsSync } from 'node:fs';
import { changedPaths } from '../../forge/changes.ts';
import { accessFrom, type GitHubAccess } from '../../forge/github/access.ts';
import type { Project } from '../../forge/project.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { oneLine } from '../../task/notices.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { projectFolder } from '../files/project-folder.ts';
import { updateStanding } from '../local/upstream-notes.ts';
import { changeOf } from './task-work.ts';
import { ownerEnvironment, type Team, teamRedactor } from './team.ts';

/** It uses no network, so it may be called under the team's lock. */
export async function openProject(team: Team, name: string): Promise<Project> {
  const { root, settings } = team;
  const entry = settings.projects[name];
  if (entry === undefined) throw new Refusal(`The project ${name} is no longer in crewtab.yaml`);
  const path = projectFolder(root, entry.path);
  const github = entry.github && { ...entry.github, base: entry.branch };
  const branch = github ? await (await import('../../forge/github/remote.ts')).openMirror(path, github) : entry.branch;
  return { ...entry, name, path, branch, github };
}

export function githubAccess(root: string): GitHubAccess {
  return accessFrom(root, ownerEnvironment(root));
}

/** Brings in what was merged on GitHub, for a project that merges there. A failure stays on the list of holds. */
export async function fetchProject(root: string, { name, path, github }: Project): Promise<void> {
  if (!github) return;
  try {
    await (await import('../../forge/github/remote.ts')).fetchBase({ path, github, access: githubAccess(root) });
    updateStanding(root, name, { trouble: null });
  } catch (error) {
    const text = `${github.base} of ${name} cannot be fetched, so tasks start from an older copy: ${messageOf(error)}`;
    const trouble = {
      key: `unfetched (${name})`,
      text: oneLine(teamRedactor(root)(text), 500),
      action: 'crewtab doctor',
    };
    updateStanding(root, name, { trouble });
    throw error;
  }
}

export async function localProjectFor(team: Team, task: Task): Promise<Project | null> {
  const name = projectOf(task, team.settings);
  return name === null ? null : openProject(team, name);
}

/** For a session that is starting, and never under the team's lock. Work can begin while GitHub is down. */
export async function projectFor(team: Team, task: Task): Promise<Project | null> {
  const project = await localProjectFor(team, task);
  if (project) await fetchProject(team.root, project).catch(() => {});
  return project;
}

/** The team's projects but this one. One that cannot be opened is for its own tasks to report. */
export async function otherProjects(team: Team, own: Project | null): Promise<Project[]> {
  const names = Object.keys(team.settings.projects).filter((name) => name !== own?.name);
  const opened = await Promise.allSettled(names.map((name) => openProject(team, name)));
  return opened.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
}

/** The tip of the task's branch, if it has work that the project's branch lacks. */
export async function unmergedCommit(team: Team, task: Task): Promise<string | null> {
  const project = await localProjectFor(team, task);
  const change = project && existsSync(project.path) ? await changeOf(team.root, project, task) : null;
  return project && change && (await changedPaths(project, change)).length > 0 ? change.commit : null;
}
