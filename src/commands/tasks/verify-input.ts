// Who may give a task a Verify command. It will be run, so only someone who could run it anyway.
import * as z from 'zod/mini';
import { hasShell } from '../../job/runners/tools.ts';
import type { View } from '../../store/read/view.ts';
import type { Actor } from '../../task/actor.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { MOST_COMMANDS } from '../../task/verify.ts';
import { text } from '../inputs.ts';

export const VERIFY_HELP: string = 'A shell command that fails without the work and must pass with it';

export const verifyCommand = text.check(
  z.maxLength(2000),
  z.regex(/^[^\0\r\n]*$/, 'expected one line. Put a longer script in a file of the project'),
  z.regex(/^(?!`|\$ |~~~)/, 'expected the command alone, with no backticks round it and no prompt'),
);

function mayRun({ team }: View, actor: Actor): boolean {
  if (actor.kind !== 'agent') return true;
  const role = team.roles.get(actor.name);
  return role !== undefined && actor.session !== null && hasShell(role, actor.session.mode);
}

/** The task's commands with `given` added. */
export function requireVerify(
  view: View,
  actor: Actor,
  task: Pick<Task, 'verify' | 'kind'>,
  given: string[] = [],
): string[] {
  const verify = [...new Set([...task.verify, ...given])];
  if (given.every((command) => task.verify.includes(command))) return task.verify;
  if (isGoal(task)) throw new Refusal('A goal has no Verify of its own', ['Give it to a step of its plan.']);
  if (!mayRun(view, actor))
    throw new Refusal('Only the owner, or a session with a shell, may give a Verify command', [], 'forbidden');
  if (verify.length > MOST_COMMANDS) throw new Refusal(`A task has at most ${MOST_COMMANDS} Verify commands`);
  return verify;
}
