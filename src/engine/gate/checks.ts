import * as z from 'zod/mini';
import type { Project } from '../../forge/project.ts';
import type { CommandsResult } from '../../forge/run-commands.ts';
import type { CheckFailure } from '../../schedule/gate.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { checkedNote } from '../../store/local/task-notes.ts';
import type { Team } from '../../store/read/team.ts';
import { allowanceOf, authorOf } from '../session/job-parts.ts';
import { runJob } from '../session/run-job.ts';
import type { Supervision } from '../session/supervision.ts';

export type CheckResult = { kind: 'passed'; output: string } | CheckFailure | { kind: 'stopped' };

export const NOTHING_TO_CHECK: CheckResult = { kind: 'passed', output: '' };

const passedSchema = z.object({
  tree: z.string(),
  checks: z.array(z.string()),
  output: z._default(z.string(), ''),
});

/** Whether today's checks have passed on this very code. */
export function hasPassed(root: string, project: Project, id: string, tree: string): boolean {
  if (project.checks.length === 0) return true;
  const passed = readNote(root, checkedNote(id), passedSchema);
  return passed?.tree === tree && passed.checks.join('\0') === project.checks.join('\0');
}

/** Runs the checks on what the branch would become, in a fresh checkout: nothing uncommitted can make them pass. */
export async function runChecks(
  run: Supervision<SessionOf<'gate'>>,
  team: Team,
  project: Project,
  merge: { base: string; candidate: string; tree: string },
): Promise<CheckResult> {
  const id = run.session.task;
  if (hasPassed(team.root, project, id, merge.tree)) {
    return { kind: 'passed', output: readNote(team.root, checkedNote(id), passedSchema)?.output ?? '' };
  }
  const author = authorOf(team, run.session.agent);
  const check = (commit: string, commands: string[]): Promise<CommandsResult> =>
    runJob<'checks'>(run, team, { mode: 'checks', task: id, project, commit, commands, author, ...allowanceOf(team) });
  const commands = [...project.setup, ...project.checks];
  const result = await check(merge.candidate, commands);
  if (result.ok) {
    writeNote(team.root, checkedNote(id), {
      tree: merge.tree,
      checks: project.checks,
      output: result.output,
    });
    return { kind: 'passed', output: result.output };
  }
  const onMain = run.signal.aborted
    ? null
    : await check(merge.base, commands.slice(0, commands.indexOf(result.command) + 1));
  if (onMain === null || run.signal.aborted) return { kind: 'stopped' };
  const { command, output } = result;
  return !onMain.ok && onMain.command === command
    ? { kind: 'fails-on-main', command, output }
    : { kind: 'failed', command, output };
}
