import * as z from 'zod/mini';
import { checkPlan } from '../../rules/goals/check-plan.ts';
import { requirePartsFinished } from '../../rules/goals/conclude.ts';
import { refuseIfUnread } from '../../rules/messages/steering.ts';
import { keepOutOfSession, stopSessionsOn } from '../../rules/sessions/on-task.ts';
import { escalate, FRESH_SUBMISSION, move, standings } from '../../rules/tasks/move.ts';
import { planPath } from '../../store/files/layout.ts';
import { liveTask } from '../../store/read/view.ts';
import { crewtabFor } from '../../task/actor.ts';
import { isGoal, LONGEST_PLAN } from '../../task/goal.ts';
import { reviewNotice } from '../../task/notices.ts';
import { Refusal, refuseProblems } from '../../task/problem.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';
import { statusAfter } from '../../task/transitions.ts';
import { change } from '../change.ts';
import { command } from '../command.ts';
import { described, id } from '../inputs.ts';
import { mayGiveVerify } from './may-give-verify.ts';

export const propose = command({
  name: 'propose',
  summary: "Propose a plan for a goal. Once it is approved, its steps become the goal's parts",
  callers: ['owner', 'plan', 'outside'],
  input: z.strictObject({
    id,
    plan: described(z.string().check(z.maxLength(LONGEST_PLAN)), 'The plan, in markdown: prose, then "## STEP-1: …"'),
  }),
  run: (context, { id, plan }): Promise<Task> =>
    change(context, async (tx) => {
      const { actor } = context;
      const now = context.now();
      const { plans, limits } = tx.team.settings;
      const goal = liveTask(tx, id);
      if (!isGoal(goal)) throw new Refusal(`${id} is a task, and only a goal has a plan`, ['See crewtab plan --help.']);
      statusAfter('submit', goal, standings(tx, actor, goal));
      keepOutOfSession(tx, actor, goal);
      requirePartsFinished(tx, goal);
      refuseIfUnread(tx, actor, 'propose');
      const { steps, problems } = await checkPlan(tx, goal, plan);
      if (problems.length > 0) throw refuseProblems(problems);
      const unread = steps.find(({ verify }) => verify.length > 0);
      // An outside agent has no session, and so no shell here.
      if (unread && actor.kind === 'agent' && !mayGiveVerify(tx.team, actor.session && actor.name)) {
        const cause = `${unread.id} has a Verify command. With "plans: auto", only a planner with a shell may give one`;
        throw new Refusal(
          cause,
          ['Take each Verify out, and say what must hold under Acceptance Criteria.'],
          'forbidden',
        );
      }

      tx.files.write(planPath(id), plan.endsWith('\n') ? plan : `${plan}\n`);
      const proposed = await move(tx, actor, 'submit', goal, { ...FRESH_SUBMISSION, proposedAt: timestamp(now) });
      const isPastCap = actor.kind !== 'owner' && goal.plansApproved >= limits.plans_per_goal;
      if (isPastCap) {
        const reason = `${goal.plansApproved} plans have not reached it (limits.plans_per_goal). What is still missing is in ${planPath(id)}`;
        const help = `crewtab unblock ${id} to go on with that plan, or crewtab done ${id}, or crewtab cancel ${id}`;
        await escalate(tx, crewtabFor(goal.agent), proposed, { reason, help, now });
      } else if (plans === 'approve') tx.notify(reviewNotice(proposed));
      const body = steps.map((step) => `${step.id} (${step.agent}): ${step.title}`).join('\n');
      await tx.commit({ actor, task: id, what: isPastCap ? 'plan proposed, and blocked' : 'plan proposed', body });
      if (actor.kind === 'owner') stopSessionsOn(context.root, id, `The owner planned ${id}`);
      return liveTask(tx, id);
    }),
});
