import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { checkProject, type Project } from '../../forge/project.ts';
import { catchUp, openWorktree, treeOf } from '../../forge/worktree.ts';
import type { AgentResult } from '../../job/agent-call.ts';
import { fingerprint } from '../../job/output-folder.ts';
import { workMark } from '../../job/runners/session-environment.ts';
import { endMarked } from '../../os/end-processes.ts';
import { messagesForWork } from '../../rules/messages/for-prompts.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { hashOf } from '../../store/files/cache.ts';
import { checkpointPath, feedbackPath, outputFolder } from '../../store/files/layout.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { setupNote } from '../../store/local/task-notes.ts';
import { projectFor, taskBranch, unmergedCommit, worktreeFolder } from '../../store/read/projects.ts';
import { type Team, teamRedactor } from '../../store/read/team.ts';
import { anyTask, type View } from '../../store/read/view.ts';
import { agentIdentity } from '../../task/actor.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { workPrompt } from '../prompts/work.ts';
import { background } from '../session/background.ts';
import { callAgent } from '../session/call-agent.ts';
import { runProjectCommands } from '../session/project-commands.ts';
import type { Supervision } from '../session/supervision.ts';

interface Workplace {
  cwd: string;
  checkout?: string;
  tree: string;
  conflicts: string[];
}

/** The project would fail any task in this way. */
export class ProjectFault extends Error {}

async function prepareWorktree(
  run: Supervision<TaskSession>,
  team: Team,
  project: Project,
  task: Task,
): Promise<Workplace> {
  const unusable = await checkProject(project);
  if (unusable !== null) throw new ProjectFault(unusable);
  const dir = worktreeFolder(team.root, project.name, task.id);
  const { cwd } = await openWorktree(project, dir, taskBranch(task.id));
  const conflicts = await catchUp(project, dir, agentIdentity(task.agent));
  // The link file is as old as the worktree, so a worktree that was made again is set up again.
  const made = statSync(join(dir, '.git')).mtimeMs;
  if (project.setup.length > 0 && readNote(team.root, setupNote(task.id), z.number()) !== made) {
    run.log.write(`Setting up: ${project.setup.join('; ')}`);
    // A worktree that is made again holds an agent's unreviewed code, and setup may run that.
    const untouched = (await unmergedCommit(team, task)) === null;
    const fence = untouched ? [] : await (await import('../session/fence.ts')).fenceFor(team, task.agent, project, dir);
    const setup = await runProjectCommands(run, team, { cwd, commands: project.setup, fence });
    if (!setup.ok) {
      const said = `The setup command "${setup.command}" failed: ${teamRedactor(team.root)(setup.output).slice(-300)}`;
      // With changes of its own, the task may be what broke it.
      throw untouched ? new ProjectFault(said) : new Refusal(said);
    }
    writeNote(team.root, setupNote(task.id), made);
  }
  return { cwd, checkout: dir, conflicts, tree: await treeOf(dir) };
}

function prepareFolder(root: string, task: Task): Workplace {
  const cwd = join(root, outputFolder(task.id));
  mkdirSync(cwd, { recursive: true });
  return { cwd, conflicts: [], tree: fingerprint(cwd) };
}

async function groundwork(view: View, task: Task): Promise<string[]> {
  const done = await Promise.all(task.dependsOn.slice(0, 20).map((id) => anyTask(view, id)));
  return done.map((other) => {
    const inFolder = projectOf(other, view.team.settings) === null && other.attempts > 0;
    const where = inFolder ? ` (files in ${join(view.team.root, outputFolder(other.id))})` : '';
    return `- ${other.id}, by ${other.agent}: ${oneLine([other.title, other.summary ?? ''].join('. '), 500)}${where}`;
  });
}

export async function runWork(run: Supervision<TaskSession>, view: View, task: Task): Promise<AgentResult> {
  const { team, files } = view;
  run.log.write(
    `${run.session.resumed ? 'Resuming' : 'Starting'} ${task.id} (${task.status}, P${task.priority}): ${task.title}`,
  );
  // With its supervisor killed and .crewtab/ deleted, nothing else knows of an earlier agent.
  if (run.session.resumed && !(await endMarked(...workMark(team.root, task.id)))) {
    throw new Refusal('An earlier session on this task has a process that will not end');
  }
  const project = await projectFor(team, task);
  const [{ cwd, checkout, tree, conflicts }, known] = await Promise.all([
    project ? prepareWorktree(run, team, project, task) : prepareFolder(team.root, task),
    background(view, task.agent, project),
  ]);
  const checkpoint = files.read(checkpointPath(task.id));
  const prompts = workPrompt({
    ...known,
    task,
    checkpoint,
    messages: messagesForWork(view, run.session),
    feedback: files.read(feedbackPath(task.id)),
    groundwork: await groundwork(view, task),
    project: project && { ...project, conflicts },
    timeMs: team.settings.limits.session_time,
  });
  const start = { tree, checkpoint: hashOf(checkpoint ?? '') };
  return callAgent(run, team, { ...prompts, cwd, checkout, start, readOnly: project ? [project.path] : [] });
}
