// How a task's commit is worded, addressed and signed, and what follows when the project will not have it.
import { patchedTree } from '../../forge/apply-patch.ts';
import type { HookName } from '../../forge/find-hooks.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { type Draft, makeCommit } from '../../forge/sign.ts';
import type { Variables } from '../../os/redact.ts';
import { waitForHeartbeat } from '../../rules/state/waiting.ts';
import { activePauses, describePause, type Pause } from '../../schedule/pauses.ts';
import { redactNew } from '../../store/read/secrets.ts';
import { ownerEnvironment, type Team } from '../../store/read/team.ts';
import { PAUSES, readRecords, writeRecords } from '../../store/records/records.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { commitMessage, fillIn } from '../../task/commit-message.ts';
import { holdNotice, oneLine, tailOf } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';

export type Wording = Pick<Draft, 'author' | 'message'>;

/** No task's commit could be made, so it is not this one's fault. */
export class ProjectFault extends Refusal {
  readonly project: string;

  constructor(project: string, cause: string, mend: string) {
    super(cause, [mend]);
    this.project = project;
  }
}

export function hookFault({ name }: Project, hook: HookName, output: string): ProjectFault {
  const said = oneLine(tailOf(output, 400), 400);
  return hook === 'commit-msg'
    ? new ProjectFault(
        name,
        `The commit-msg hook of ${name} refuses what projects.${name}.commit_message makes: ${said}`,
        'Set it to a form that the hook accepts, as in "feat: {{title}} ({{id}})".',
      )
    : new ProjectFault(
        name,
        `The pre-commit hook of ${name} fails with no change at all: ${said}`,
        `Have projects.${name}.setup install what it needs.`,
      );
}

export async function wordingOf(
  { root, settings }: Team,
  project: Project,
  { id, agent, ...told }: Pick<Task, 'id' | 'agent' | 'title' | 'summary'>,
): Promise<Wording> {
  const entry = settings.projects[project.name];
  if (entry === undefined) throw new Refusal(`The project ${project.name} is no longer in crewtab.yaml`);
  const [title = '', summary = ''] = await redactNew(root, [told.title, told.summary ?? '']);
  return {
    author: { name: agent, email: fillIn(entry.commit_email, { agent }) },
    message: commitMessage(entry.commit_message, { id, agent, title, summary }),
  };
}

export async function amendedTree(project: Project, tree: string, patch: string): Promise<string> {
  if (patch === '') return tree;
  return patchedTree((await openRepository(project)).git, tree, Buffer.from(patch, 'base64'));
}

/** The commit that lands. */
export async function seal(
  { root, settings }: Team,
  project: Project,
  draft: Draft,
  ownerEnv: Variables = ownerEnvironment(root),
): Promise<{ commit: string; signed: boolean }> {
  const made = await makeCommit(project.path, draft, { ownerEnv, timeoutMs: settings.limits.commit_time });
  if (!('fault' in made)) return made;
  throw new ProjectFault(
    project.name,
    `git cannot sign a commit in ${project.name}: ${oneLine(made.fault, 200)}`,
    "Use a key that needs no passphrase, or put SSH_AUTH_SOCK in the team's .env.",
  );
}

const isOurs = ({ scope, name, until }: Pause, project: string): boolean =>
  scope === 'project' && name === project && until === '';

/** No more work starts on the project. The task keeps its place, and each heartbeat tries it again. */
export async function pauseProject(
  tx: Transaction,
  task: Task,
  { project, message }: ProjectFault,
  now: number,
): Promise<void> {
  waitForHeartbeat(tx.team.root, task.id);
  const pauses = activePauses(readRecords(tx.files, PAUSES), now);
  if (pauses.some((pause) => isOurs(pause, project))) return;
  const reason = `${oneLine(message, 700)} The pause ends by itself once ${task.id} gets through.`;
  const pause: Pause = { scope: 'project', name: project, model: '', since: timestamp(now), until: '', reason };
  writeRecords(tx.files, PAUSES, [...pauses, pause]);
  tx.notify(holdNotice(describePause(pause)));
  await tx.commit({ actor: crewtabFor(task.agent), task: task.id, what: `${project} paused`, body: reason });
}

/** As part of the commit that records a pass. */
export function resumeProject(tx: Transaction, project: string): void {
  const pauses = readRecords(tx.files, PAUSES);
  const left = pauses.filter((pause) => !isOurs(pause, project));
  if (left.length < pauses.length) writeRecords(tx.files, PAUSES, left);
}
