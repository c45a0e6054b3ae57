import { join } from 'node:path';
import { mayGiveVerify } from '../../commands/goals/may-give-verify.ts';
import type { PlanJob, Results } from '../../job/job.ts';
import { readParts } from '../../rules/goals/describe-goal.ts';
import { mergesOfParts } from '../../rules/goals/merged-parts.ts';
import { beginSteering } from '../../rules/messages/steering.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { checkpointPath, documentPath, feedbackPath, outputFolder, planPath } from '../../store/files/layout.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { fetchProject, localProjectFor, otherProjects } from '../../store/read/projects.ts';
import type { View } from '../../store/read/view.ts';
import { callsFor, spentOn } from '../../store/records/goal-spending.ts';
import { isFinished, type Task } from '../../task/task.ts';
import { planPrompt } from '../prompts/plan.ts';
import { attachmentsFor } from '../session/attachments.ts';
import { background } from '../session/background.ts';
import { agentOf, allowanceOf } from '../session/job-parts.ts';
import { keepLevel } from '../session/keep-level.ts';
import { runJob } from '../session/run-job.ts';
import type { Supervision } from '../session/supervision.ts';

export async function runPlan(run: Supervision<TaskSession>, view: View, goal: Task): Promise<Results['plan']> {
  const { team, files, board } = view;
  const { root, settings } = team;
  run.log.write(`${goal.plansApproved === 0 ? 'Planning' : 'Checking the result of'} ${goal.id}: ${goal.title}`);
  const project = await localProjectFor(team, goal);
  const others = await otherProjects(team, project);
  const projects = [...(project ? [project] : []), ...others];
  // Planning can go on while a remote is down.
  await Promise.allSettled(projects.map((one) => fetchProject(root, one).then(() => keepLevel(team, one))));
  const parts = goal.plansApproved === 0 ? [] : await readParts(view, goal);
  const merges = await mergesOfParts(view, goal);
  const prompts = planPrompt({
    ...background(view, goal.agent),
    goal,
    document: files.read(documentPath(goal.id)),
    team: [...team.roles.values()].map(({ name, description }) => ({ name, description: description || 'An agent' })),
    projects,
    usualProject: project?.name ?? goal.project,
    openTasks: board.tasks.filter((task) => !isFinished(task) && task !== goal).sort((a, b) => a.priority - b.priority),
    parts: parts.map((part) => {
      const inFolder = projectOf(part, settings) === null && part.attempts > 0;
      return {
        ...part,
        files: inFolder ? join(root, outputFolder(part.id)) : null,
        merges: merges.filter(({ task }) => task === part.id),
      };
    }),
    lastPlan: files.read(planPath(goal.id)),
    feedback: files.read(feedbackPath(goal.id)),
    checkpoint: files.read(checkpointPath(goal.id)),
    messages: beginSteering(view, run.session, goal),
    plansLeft: settings.limits.plans_per_goal - goal.plansApproved,
    isApprovedByOwner: settings.plans === 'approve',
    mayGiveVerify: mayGiveVerify(team, goal.agent),
    leftUsd: goal.budgetUsd === null ? null : goal.budgetUsd - spentOn(callsFor(view, goal)),
    timeMs: settings.limits.session_time,
  });
  const agent = agentOf(team, run.session, prompts);
  const job: PlanJob = {
    mode: 'plan',
    task: goal.id,
    agent,
    project,
    others,
    attachments: attachmentsFor(view, goal),
    setup: allowanceOf(team),
  };
  return runJob<'plan'>(run, team, job);
}
