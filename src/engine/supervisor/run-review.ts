import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { diffOf } from '../../forge/changes.ts';
import type { AgentResult } from '../../job/agent-call.ts';
import { keptOutput } from '../../job/output-folder.ts';
import { runnerFor } from '../../job/runners/runner-for.ts';
import { saidSinceSubmission } from '../../rules/messages/heard.ts';
import { beginSteering } from '../../rules/messages/steering.ts';
import { feedbackPath, outputFolder } from '../../store/files/layout.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { readSessionNote } from '../../store/local/sessions.ts';
import { projectFor } from '../../store/read/projects.ts';
import { checkedChange } from '../../store/read/task-work.ts';
import type { View } from '../../store/read/view.ts';
import type { Task } from '../../task/task.ts';
import { reviewPrompt } from '../prompts/review.ts';
import { attachmentsFor } from '../session/attachments.ts';
import { background } from '../session/background.ts';
import { agentOf, allowanceOf } from '../session/job-parts.ts';
import { placeInPlan } from '../session/read-place.ts';
import { runJob } from '../session/run-job.ts';
import type { Supervision } from '../session/supervision.ts';

const WORK_SHOWN: number = 100_000;

/** Every file of a task's output by name, then as many of them as fit a prompt. */
async function showOutput(root: string, output: string): Promise<string> {
  const folder = join(root, output);
  const paths = (await keptOutput(root, output)).map(({ path }) => path);
  let room = WORK_SHOWN;
  const shown = paths.flatMap((path) => {
    const stats = lstatSync(join(folder, path));
    const text = stats.isFile() && stats.size <= room ? readFileSync(join(folder, path), 'utf8') : '\0';
    if (text.includes('\0')) return [];
    room -= text.length;
    return [`=== ${path}\n${text}`];
  });
  return [...paths.map((path) => ` ${path}`), '', ...shown].join('\n');
}

export async function runReview(run: Supervision<TaskSession>, view: View, task: Task): Promise<AgentResult> {
  const { team, files } = view;
  const { review } = team.settings;
  run.log.write(`Reviewing ${task.id} (tier ${task.tier}, by ${task.agent}): ${task.title}`);
  const project = await projectFor(team, task);
  const known = background(view, run.session.agent);
  const checklist = task.tier === 3 && review !== 'none' ? review.checklist : [];
  const change = project && (await checkedChange(team.root, project, task));
  const code = project && change && { project, commit: change.commit };
  const work = code
    ? await diffOf(code.project, change, WORK_SHOWN)
    : await showOutput(team.root, outputFolder(task.id));
  const messages = beginSteering(view, run.session, task);
  const prompts = reviewPrompt({
    ...known,
    task,
    work,
    place: await placeInPlan(view, task),
    checklist,
    messages,
    saidSince: await saidSinceSubmission(team, task, view.board.tasks),
    feedback: files.read(feedbackPath(task.id)),
  });
  const agent = agentOf(team, run.session, prompts);
  const result = await runJob<'review'>(run, team, {
    mode: 'review',
    task: task.id,
    agent,
    code,
    attachments: attachmentsFor(view, task),
    setup: allowanceOf(team),
  });
  // A rejection does not come to the gate. Whatever cannot be posted now is posted by the task's next pass there.
  if (project?.github)
    await (await import('../gate/github/verdicts.ts')).postVerdictsSoon(team.root, project.github, task);
  // A script exits with the code of its refused approval. That is how its review ended, and no fault to retry.
  const refused = readSessionNote(team.root, run.session.id, 'incomplete-approval', z.unknown()) !== null;
  const isExcused = refused && runnerFor(agent.runner).exitsWithRefusal && result.ending.kind === 'failed';
  return isExcused ? { ...result, ending: { kind: 'exited' } } : result;
}
