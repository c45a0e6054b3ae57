// Brings the tasks level with the labelled issues.
import { type Issue, issuesVersion, listLabelled, readIssue } from '../../forge/github/issues.ts';
import { git } from '../../os/git.ts';
import type { IntakeNote } from '../../store/local/github-notes.ts';
import { archivedTasks, type View } from '../../store/read/view.ts';
import { seen } from '../../task/github-seen.ts';
import { isFinished, type Task } from '../../task/task.ts';
import type { IssueSettings } from '../../team/settings.ts';
import { cancelIfDropped } from './cancel-dropped.ts';
import { ISSUE_TRAILER, takeIssue, taskOfIssue } from './take-issue.ts';
import { followedBy } from './tell-status.ts';
import type { Visit } from './visit.ts';

/** Each gets a comment, and GitHub limits how fast those are made. The rest come at the next heartbeat. */
const NEW_AT_ONCE: number = 25;

/** Whether an issue has had a task that is now archived or deleted. */
async function hadTasks(view: View): Promise<(issue: Issue) => boolean> {
  const format = `--format=%(trailers:key=${ISSUE_TRAILER},valueonly)`;
  const ids = (await git(view.team.root, ['log', `--grep=^${ISSUE_TRAILER}: `, format, '--', 'queues'])).split('\n');
  const archived = await archivedTasks(view);
  return (issue) => ids.includes(String(issue.id)) || taskOfIssue(archived, issue) !== undefined;
}

export async function readIssues(
  visit: Visit,
  settings: IssueSettings,
  note: IntakeNote,
  apart: (what: string, step: Promise<void>) => Promise<boolean>,
): Promise<void> {
  const { hub, github } = visit;
  const version = await issuesVersion(hub, note.version);
  if (version !== null && version === note.version) return;
  const issues = await listLabelled(hub, settings.label);
  const isListed = (task: Task): boolean => issues.some(({ id }) => seen(task, 'issue').includes(String(id)));
  note.refused = note.refused.filter((number) => issues.some((issue) => issue.number === number));
  let hadTask: Promise<(issue: Issue) => boolean> | undefined;
  let room = NEW_AT_ONCE;
  let isWhole = true;

  async function read(issue: Issue): Promise<void> {
    const task = taskOfIssue(visit.view.board.tasks, issue);
    if (task === undefined) hadTask ??= hadTasks(visit.view);
    const isOver = task ? isFinished(task) : (await hadTask)?.(issue);
    if (!isOver && task === undefined && room === 0) {
      isWhole = false;
      return;
    }
    const isRefused = !isOver && !(await takeIssue(visit, settings, issue));
    if (!isOver && !isRefused && task === undefined) room--;
    note.refused = [...note.refused.filter((number) => number !== issue.number), ...(isRefused ? [issue.number] : [])];
    note.read[issue.number] = issue.updated_at;
  }

  const attempt = async (step: Promise<void>): Promise<void> => {
    if (!(await apart(`An issue of ${github.repo} was not read`, step))) isWhole = false;
  };
  // Times are to the second, so what changed last may have changed again since it was read.
  const latest = issues
    .map(({ updated_at: time }) => time)
    .sort()
    .at(-1);
  for (const issue of issues) {
    if (note.read[issue.number] !== issue.updated_at || issue.updated_at === latest) await attempt(read(issue));
  }
  for (const { task, number } of followedBy(visit)) {
    if (isFinished(task) || isListed(task)) continue;
    await attempt(readIssue(hub, number).then((issue) => cancelIfDropped(visit, task, issue, settings.label)));
  }
  note.version = isWhole ? version : null;
}
