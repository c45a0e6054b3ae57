import { join } from 'node:path';
import type { Results, WorkJob } from '../../job/job.ts';
import { beginSteering } from '../../rules/messages/steering.ts';
import { chainedTo } from '../../rules/tasks/follow-ups.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { hashOf } from '../../store/files/cache.ts';
import { checkpointPath, feedbackPath, outputFolder } from '../../store/files/layout.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { otherProjects, projectFor } from '../../store/read/projects.ts';
import { savingOf } from '../../store/read/task-work.ts';
import { anyTask, type View } from '../../store/read/view.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { workPrompt } from '../prompts/work.ts';
import { attachmentsFor } from '../session/attachments.ts';
import { background } from '../session/background.ts';
import { agentOf, allowanceOf, authorOf } from '../session/job-parts.ts';
import { placeInPlan } from '../session/read-place.ts';
import { runJob } from '../session/run-job.ts';
import type { Supervision } from '../session/supervision.ts';

async function groundwork(view: View, task: Task): Promise<string[]> {
  const done = await Promise.all(task.dependsOn.slice(0, 20).map((id) => anyTask(view, id)));
  return done.map((other) => {
    const inFolder = projectOf(other, view.team.settings) === null && other.attempts > 0;
    const where = inFolder ? ` (files in ${join(view.team.root, outputFolder(other.id))})` : '';
    return `- ${other.id}, by ${other.agent}: ${oneLine([other.title, other.summary ?? ''].join('. '), 500)}${where}`;
  });
}

export async function runWork(run: Supervision<TaskSession>, view: View, task: Task): Promise<Results['work']> {
  const { team, files } = view;
  run.log.write(
    `${run.session.resumed ? 'Resuming' : 'Starting'} ${task.id} (${task.status}, P${task.priority}): ${task.title}`,
  );
  const project = await projectFor(team, task);
  const checkpoint = files.read(checkpointPath(task.id));
  const prompts = workPrompt({
    ...background(view, task.agent),
    task,
    checkpoint,
    messages: beginSteering(view, run.session, task),
    feedback: files.read(feedbackPath(task.id)),
    groundwork: await groundwork(view, task),
    place: await placeInPlan(view, task),
    parent: await chainedTo(view, task),
    project,
    timeMs: team.settings.limits.session_time,
  });
  const job: WorkJob = {
    mode: 'work',
    task: task.id,
    agent: agentOf(team, run.session, prompts),
    project,
    others: await otherProjects(team, project),
    attachments: attachmentsFor(view, task),
    saving: await savingOf(team.root, task),
    resumed: run.session.resumed,
    setup: { ...allowanceOf(team), author: authorOf(team, task.agent) },
  };
  return runJob(run, team, job, hashOf(checkpoint ?? ''));
}
