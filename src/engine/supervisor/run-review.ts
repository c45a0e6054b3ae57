import { cpSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { diffOf } from '../../forge/changes.ts';
import { withCheckout } from '../../forge/worktree.ts';
import type { AgentResult } from '../../job/agent-call.ts';
import { outputFiles } from '../../job/output-folder.ts';
import { feedbackPath, outputFolder } from '../../store/files/layout.ts';
import type { TaskSession } from '../../store/local/sessions.ts';
import { readSessionNote } from '../../store/local/sessions.ts';
import { projectFor, worktreeFolder } from '../../store/read/projects.ts';
import type { View } from '../../store/read/view.ts';
import { NO_COMMIT } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { reviewPrompt } from '../prompts/review.ts';
import { background } from '../session/background.ts';
import { callAgent } from '../session/call-agent.ts';
import type { Supervision } from '../session/supervision.ts';

const WORK_SHOWN: number = 100_000;

/** Copies a task's output for its reviewer, and returns as much of it as fits a prompt. */
function copyOutput(from: string, to: string): string {
  let room = WORK_SHOWN;
  const shown = outputFiles(from).map((path) => {
    cpSync(join(from, path), join(to, path));
    const text = statSync(join(to, path)).size <= room ? readFileSync(join(to, path), 'utf8') : '\0';
    if (text.includes('\0')) return `=== ${path} (not shown here)`;
    room -= text.length;
    return `=== ${path}\n${text}`;
  });
  return shown.join('\n').slice(0, 2 * WORK_SHOWN);
}

/** The reviewer gets a throwaway copy of exactly what was checked, so it cannot change the work. */
export async function runReview(run: Supervision<TaskSession>, view: View, task: Task): Promise<AgentResult> {
  const { team, files } = view;
  const { review } = team.settings;
  run.log.write(`Reviewing ${task.id} (tier ${task.tier}, by ${task.agent}): ${task.title}`);
  const project = await projectFor(team, task);
  const known = await background(view, run.session.agent, project);
  const checklist = task.tier === 3 && review !== 'none' ? review.checklist : [];
  const copy = worktreeFolder(team.root, project?.name ?? 'none', `${task.id}-review`);
  const call = async (cwd: string, work: string): Promise<AgentResult> => {
    const prompts = reviewPrompt({ ...known, task, work, checklist, feedback: files.read(feedbackPath(task.id)) });
    const result = await callAgent(run, team, {
      ...prompts,
      cwd,
      checkout: copy,
      start: { tree: '', checkpoint: '' },
      readOnly: project ? [project.path] : [],
    });
    // A script exits with the code of its refused approval. That is how its review ended, and no fault to retry.
    const refused = readSessionNote(team.root, run.session.id, 'incomplete-approval', z.unknown()) !== null;
    const isScript = typeof run.session.engine.runner === 'object';
    return refused && isScript && result.ending.kind === 'failed' ? { ...result, ending: { kind: 'exited' } } : result;
  };

  if (project === null) {
    rmSync(copy, { recursive: true, force: true });
    mkdirSync(copy, { recursive: true });
    try {
      return await call(copy, copyOutput(join(team.root, outputFolder(task.id)), copy));
    } finally {
      rmSync(copy, { recursive: true, force: true });
    }
  }
  const commit = task.commit === null || task.commit === NO_COMMIT ? `refs/heads/${project.branch}` : task.commit;
  const diff = await diffOf(project, commit, WORK_SHOWN);
  const result = await withCheckout(project, copy, commit, (cwd) => call(cwd, diff));
  // A rejection does not come to the gate. Whatever cannot be posted now is posted by the task's next pass there.
  if (project.github) await (await import('../gate/verdicts.ts')).postVerdictsSoon(team.root, project.github, task);
  return result;
}
