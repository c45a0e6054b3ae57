import * as z from 'zod/mini';
import { requireAssignee } from '../../rules/tasks/assignee.ts';
import { attach } from '../../rules/tasks/attach.ts';
import { createTask } from '../../rules/tasks/create.ts';
import {
  chooseProject,
  NEXT_TASK_HELP,
  requireDependencies,
  requireNextTasks,
  requireReviewer,
} from '../../rules/tasks/references.ts';
import { REPEAT_INPUT, requireRepeat } from '../../rules/tasks/require-repeat.ts';
import { agentsCalled } from '../../schedule/chains.ts';
import { withoutBullets } from '../../task/criteria.ts';
import { loopThrough } from '../../task/dependencies.ts';
import { inheritedGoal, isBudgeted } from '../../task/goal.ts';
import { Refusal } from '../../task/problem.ts';
import type { NewTask, Task } from '../../task/task.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import {
  ATTACH_HELP,
  anyId,
  attached,
  described,
  longText,
  name,
  optional,
  priority,
  several,
  text,
  title,
} from '../inputs.ts';
import { requireVerify, VERIFY_HELP, verifyCommand } from './verify-input.ts';

function requireAgentMayAdd(
  caller: string,
  agent: string,
  takers: string[],
  manager: string,
  input: { reviewer?: string; nextTask?: string[] },
): void {
  if (caller !== agent && caller !== manager) {
    throw new Refusal(`Only the manager adds to ${agent}'s queue`, ['Add it to your own.'], 'forbidden');
  }
  if (takers.includes(caller) && input.reviewer !== undefined) {
    throw new Refusal('An agent does not choose its own reviewer', ['Leave the reviewer out.'], 'forbidden');
  }
  if (caller !== manager && input.nextTask !== undefined) {
    throw new Refusal('Only the manager declares follow-ups', ['Leave the next tasks out.'], 'forbidden');
  }
}

export const add = command({
  name: 'add',
  summary: "Add a task to an agent's queue",
  callers: ['owner', 'work', 'triage', 'outside'],
  input: z.strictObject({
    agent: described(name, 'Whose queue. Name a role, and the first of its agents to be free takes it'),
    title: described(title, 'What is to be done, in a line'),
    priority: optional(priority, 'A lower number goes first (default 3)'),
    description: optional(longText, 'What the agent needs to know'),
    criterion: several(text, 'An acceptance criterion'),
    verify: several(verifyCommand, VERIFY_HELP),
    attach: attached(ATTACH_HELP),
    dependsOn: several(anyId, 'A task that must complete first'),
    reviewer: optional(name, 'Who reviews it: an agent, or owner'),
    project: optional(text, 'A project from crewtab.yaml, or none. Needed if the team has several'),
    repeat: optional(text, REPEAT_INPUT),
    nextTask: several(text, NEXT_TASK_HELP),
  }),
  run: (context, input): Promise<Task> =>
    change(context, async (tx) => {
      const { actor } = context;
      const { settings } = tx.team;
      const { agent, role } = requireAssignee(tx, input.agent, input.reviewer ?? null);
      if (actor.kind === 'agent')
        requireAgentMayAdd(
          actor.name,
          role ?? agent,
          role ? agentsCalled(role, tx.team) : [agent],
          settings.manager,
          input,
        );
      const dependsOn = [...new Set(input.dependsOn)];
      requireDependencies(tx, null, dependsOn);
      // What an agent adds while it works on a task is in that task's project.
      const origin = actor.kind === 'agent' ? tx.board.byId.get(actor.session?.task ?? '') : undefined;
      const inherited = Object.keys(settings.projects).length > 1 ? origin?.project : null;
      const goal = origin ? inheritedGoal(origin, tx.board.tasks) : null;
      // One that waits for the goal comes after it.
      const partOf = goal !== null && loopThrough(goal, dependsOn, tx.board.tasks) === null ? goal : null;
      if (partOf === null && isBudgeted(goal, tx.board.tasks)) {
        const help = ['Let it depend on parts only, or ask the owner for it.'];
        throw new Refusal(`A task that waits for ${goal} would be outside its budget`, help, 'forbidden');
      }
      const fields: NewTask = {
        title: input.title,
        ...(input.priority === undefined ? {} : { priority: input.priority }),
        description: input.description ?? '',
        criteria: withoutBullets(input.criterion ?? []),
        verify: requireVerify(tx, actor, { verify: [], kind: null }, input.verify),
        dependsOn,
        partOf,
        ...(role !== null && { role }),
        repeat: input.repeat === undefined ? null : requireRepeat(tx, actor, { agent, id: null, partOf }, input.repeat),
        nextTasks: requireNextTasks(tx, input.nextTask ?? []),
        reviewer: input.reviewer === undefined ? null : requireReviewer(tx, agent, input.reviewer),
        project: chooseProject(tx, input.project ?? inherited ?? null),
      };
      const attachments = await attach(tx, actor, 'attachments', [], input.attach);
      const task = await createTask(tx, agent, { ...fields, attachments }, context.now());
      await tx.commit({ actor, task: task.id, what: `added for ${role ?? agent}`, body: task.title });
      return task;
    }),
});
