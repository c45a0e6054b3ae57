import * as z from 'zod/mini';
import { noteOwnEdit } from '../../rules/messages/steering.ts';
import { attach } from '../../rules/tasks/attach.ts';
import { move, release, standings, UNCHECKED } from '../../rules/tasks/move.ts';
import { dueAfter, originOf } from '../../rules/tasks/next-run.ts';
import {
  NEXT_TASK_HELP,
  requireDependencies,
  requireNextTasks,
  requireProject,
  requireReviewer,
} from '../../rules/tasks/references.ts';
import { REPEAT_INPUT, requireRepeat } from '../../rules/tasks/require-repeat.ts';
import { isCreated } from '../../schedule/chains.ts';
import { isDue } from '../../schedule/ready-tasks.ts';
import { textHashOf } from '../../store/history/provenance.ts';
import { unmergedCommit } from '../../store/read/projects.ts';
import { liveTask, type View } from '../../store/read/view.ts';
import type { Actor } from '../../task/actor.ts';
import { withoutBullets } from '../../task/criteria.ts';
import { unmetDependencies } from '../../task/dependencies.ts';
import { isGoal } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import { isFinished, type Task, type TaskChanges } from '../../task/task.ts';
import { requireStanding } from '../../task/transitions.ts';
import { command } from '../command.ts';
import {
  ATTACH_HELP,
  anyId,
  attached,
  budget,
  id,
  longText,
  name,
  optional,
  priority,
  several,
  text,
  title,
} from '../inputs.ts';
import { earlierValues, requireUnchanged } from './as-seen.ts';
import { changeEndingClaim } from './end-claim.ts';
import { requireVerify, VERIFY_HELP, verifyCommand } from './verify-input.ts';

const clearable = z.enum([
  'description',
  'criteria',
  'verify',
  'attachments',
  'depends-on',
  'reviewer',
  'not-before',
  'claim',
  'next-tasks',
  'repeat',
  'budget',
]);

const CLEARED: Record<z.infer<typeof clearable>, TaskChanges> = {
  description: { description: '' },
  criteria: { criteria: [] },
  verify: { verify: [] },
  attachments: { attachments: [] },
  'depends-on': { dependsOn: [] },
  reviewer: { reviewer: null },
  'not-before': { notBefore: null },
  claim: { claimedBy: null },
  'next-tasks': { nextTasks: [] },
  repeat: { repeat: null },
  budget: { budgetUsd: null },
};

/** A run that waits for its turn takes its turn in the new schedule. */
async function reschedule(view: View, run: Task, repeat: string, now: number): Promise<TaskChanges> {
  if (isFinished(run))
    throw new Refusal(`${run.id} is ${run.status}`, ['Edit its next run, or add a task with --repeat.'], 'conflict');
  const origin = run.startedAt === null && !isDue(run, now) ? await originOf(view, run) : null;
  return origin === null || repeat === run.repeat ? {} : { notBefore: await dueAfter(view, repeat, origin, now) };
}

const editInput = z.strictObject({
  id,
  title: optional(title, 'A new title'),
  priority: optional(priority, 'A lower number goes first'),
  description: optional(longText, 'A new description'),
  criterion: several(text, 'An acceptance criterion; those given replace the old ones'),
  verify: several(verifyCommand, `${VERIFY_HELP}. The owner's replace the old ones, and an agent's are added`),
  attach: attached(`${ATTACH_HELP}, to add`),
  dependsOn: several(anyId, 'A task that must complete first; those given replace the old ones'),
  reviewer: optional(name, 'Who reviews it: an agent, or owner'),
  project: optional(text, 'A project from crewtab.yaml, or none'),
  repeat: optional(text, REPEAT_INPUT),
  budget: optional(budget, "A goal's budget, in dollars"),
  nextTask: several(text, `${NEXT_TASK_HELP}; those given replace the old ones`),
  clear: several(clearable, `A field to empty: ${Object.keys(CLEARED).join(', ')}`),
  was: earlierValues,
});

function changesFrom(view: View, actor: Actor, before: Task, input: z.infer<typeof editInput>): TaskChanges {
  const changes: TaskChanges = Object.assign({}, ...(input.clear ?? []).map((field) => CLEARED[field]));
  if (input.title !== undefined) changes.title = input.title;
  if (input.priority !== undefined) changes.priority = input.priority;
  if (input.description !== undefined) changes.description = input.description;
  if (input.criterion !== undefined) changes.criteria = withoutBullets(input.criterion);
  if (input.verify !== undefined)
    changes.verify = requireVerify(
      view,
      actor,
      actor.kind === 'owner' ? { ...before, verify: [] } : before,
      input.verify,
    );
  if (input.attach !== undefined) changes.attachments ??= before.attachments;
  if (input.dependsOn !== undefined) changes.dependsOn = [...new Set(input.dependsOn)];
  if (input.reviewer !== undefined) changes.reviewer = requireReviewer(view, before.agent, input.reviewer);
  if (input.project !== undefined) changes.project = requireProject(view, input.project);
  if (input.budget !== undefined && !isGoal(before)) throw new Refusal(`${before.id} is no goal, so it has no budget`);
  if (input.budget !== undefined) changes.budgetUsd = input.budget;
  if (input.nextTask !== undefined) changes.nextTasks = requireNextTasks(view, input.nextTask);
  if (input.repeat !== undefined) changes.repeat = requireRepeat(view, actor, before, input.repeat);
  if (changes.nextTasks) changes.nextTasks = [...before.nextTasks.filter(isCreated), ...changes.nextTasks];
  return changes;
}

function requireAgentMayEdit(agent: string, before: Task, changes: TaskChanges): void {
  if (changes.verify && !before.verify.every((command) => changes.verify?.includes(command))) {
    const help = ['If it is wrong, block the task and say why.'];
    throw new Refusal('Only the owner can remove or change a Verify command', help, 'forbidden');
  }
  if (agent === before.agent && Object.keys(changes).some((field) => field !== 'priority' && field !== 'verify')) {
    throw new Refusal(
      'An agent may change only the priority of its own task, or add a Verify command',
      [],
      'forbidden',
    );
  }
  if (changes.budgetUsd !== undefined) throw new Refusal("Only the owner changes a goal's budget", [], 'forbidden');
  // A manager may have written part of it, and would then be choosing who judges that.
  const isFixed = before.startedAt !== null || before.reviewer === 'owner';
  if (changes.reviewer !== undefined && isFixed) {
    throw new Refusal(`Only the owner can change who reviews ${before.id} now`, [], 'forbidden');
  }
}

export const edit = command({
  name: 'edit',
  summary: "Change a task's fields",
  callers: ['owner', 'work', 'triage'],
  input: editInput,
  run: (context, input): Promise<Task> =>
    changeEndingClaim(context, input.clear?.includes('claim') ? input.id : null, async (tx) => {
      const { actor } = context;
      const before = liveTask(tx, input.id);
      const held = standings(tx, actor, before);
      const isAboutVerify = Object.keys(input).every((key) => key === 'id' || key === 'verify');
      if (!isAboutVerify || !held.includes('assignee')) requireStanding(before, 'edit', held, ['owner', 'manager']);
      const changes = changesFrom(tx, actor, before, input);
      const fields = Object.keys(changes);
      if (fields.length === 0)
        throw new Refusal('Nothing to change', [`Example: crewtab edit ${input.id} --priority 1`], 'usage');
      requireUnchanged(before, changes, input.was);
      if (actor.kind === 'agent') requireAgentMayEdit(actor.name, before, changes);
      if (input.project !== undefined && input.project !== before.project && (await unmergedCommit(tx.team, before))) {
        throw new Refusal(`${before.id} has unmerged work in its project`, ['Add a new task for the other project.']);
      }
      requireDependencies(tx, before.id, input.dependsOn ?? []);

      const timing = changes.repeat ? await reschedule(tx, before, changes.repeat, context.now()) : {};
      if (changes.attachments)
        changes.attachments = await attach(tx, actor, 'attachments', changes.attachments, input.attach);
      let task = await tx.update(before.id, { ...timing, ...changes });
      if (changes.dependsOn !== undefined) {
        const waits = unmetDependencies(task, tx.board.statusOf).length > 0;
        if (waits && task.status === 'queued') task = await move(tx, actor, 'block', task, {});
        else if (!waits && task.status === 'blocked' && task.blockedReason === null)
          task = await release(tx, actor, task);
      }
      // The gate would find this too, but only when the merge is due.
      const lapses = task.status === 'in-review' && task.approvedBy !== null && textHashOf(task) !== textHashOf(before);
      // A reviewer is told how each command ended, so a new one is run first.
      const isUntried = task.status === 'in-review' && task.verify.some((one) => !before.verify.includes(one));
      if (lapses || isUntried) task = await tx.update(task.id, { ...UNCHECKED, notBefore: null });
      const after = lapses ? ', so its approval lapses' : '';
      await tx.commit({ actor, task: task.id, what: 'edited', after, body: `Changed: ${fields.join(', ')}` });
      noteOwnEdit(tx, actor, before, task);
      return task;
    }),
});
