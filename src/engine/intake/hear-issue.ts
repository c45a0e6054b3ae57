import type { GitHub } from '../../forge/github/api.ts';
import { readIssue } from '../../forge/github/issues.ts';
import type { Project } from '../../forge/project.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { openView } from '../../store/read/view.ts';
import { issueAt, seen } from '../../task/github-seen.ts';
import type { Task } from '../../task/task.ts';
import { cancelIfDropped } from './cancel-dropped.ts';
import { takeIssue } from './take-issue.ts';

/** Brings one task level with its issue. The gate does this, since a merge may come before the manager's heartbeat. */
export async function hearIssue(runtime: Runtime, hub: GitHub, { name, github }: Project, task: Task): Promise<void> {
  const [id] = seen(task, 'issue');
  const number = issueAt(task.source)?.number;
  if (!github?.issues || id === undefined || number === undefined) return;
  const visit = { runtime, view: await openView(runtime.root), project: name, github, hub, made: [] };
  const issue = await readIssue(hub, number);
  await cancelIfDropped(visit, task, issue, github.issues.label);
  if (issue !== null && issue !== 'deleted' && String(issue.id) === id) await takeIssue(visit, github.issues, issue);
}
