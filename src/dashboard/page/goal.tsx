// A goal's plan, while it waits for approval, and its parts.
import type { VNode } from 'preact';
import { describeGoalCost } from '../../commands/board/stats-words.ts';
import type { TaskPage } from '../../commands/board/task-page.ts';
import type { PlanStep } from '../../format/plan/read-plan.ts';
import { describeEstimate } from '../../schedule/estimate.ts';
import { describeProblem } from '../../task/problem.ts';
import { GoalProgress, ListPanel, listOf, Panel, Prose, StatusName, TaskName, Trouble } from './parts.tsx';

function placeOf({ agent, project, dependsOn }: Pick<PlanStep, 'agent' | 'project' | 'dependsOn'>): string {
  const where = project === 'none' ? 'in no project' : project && `in ${project}`;
  return [agent, where, dependsOn.length > 0 && `after ${dependsOn.join(' and ')}`].filter(Boolean).join(' · ');
}

function Step({ step, markup }: { step: PlanStep; markup?: TaskPage['markup']['steps'][number] }): VNode {
  const { id, title, verify, dependsOn, reviewer } = step;
  return (
    <li>
      <h3 class="task-name">
        <span class="id">{id}</span> {title}
      </h3>
      <span class="note muted">
        {placeOf(step)}
        {dependsOn.length === 0 && ' · waits for nothing'}
        {reviewer && ` · reviewed by ${reviewer}`}
      </span>
      {markup && <Prose markup={[...markup.description, ...listOf(markup.criteria)]} />}
      {verify.map((command) => (
        <p key={command} class="note">
          Verify: <code>{command}</code>
        </p>
      ))}
    </li>
  );
}

export function Goal({ task, markup }: TaskPage): VNode | null {
  if (task.goal === null) return null;
  const { plan, parts, progress, document } = task.goal;
  const rows = parts.map((part) => (
    <li key={part.id}>
      <div class="spread">
        <TaskName id={part.id} title={part.title} />
        <StatusName status={part.status} />
      </div>
      <span class="note muted">{placeOf(part)}</span>
    </li>
  ));
  return (
    <>
      <Panel title="Goal" aside={`Cost so far: ${describeGoalCost(task.goal, task.budgetUsd)}`}>
        <GoalProgress {...progress} />
        {document && (
          <p>
            The whole of it is in <code>{document}</code>.
          </p>
        )}
      </Panel>
      {plan && (
        <Panel title="Plan" aside={`To change it, edit ${plan.path}`}>
          <Trouble text={plan.problems.map(describeProblem).join('\n') || null} />
          <p>
            <strong>{describeEstimate(plan.estimate)}.</strong>
          </p>
          <Prose markup={markup.approach} />
          <ol class="rows">
            {plan.steps.map((step, at) => (
              <Step key={step.line} step={step} markup={markup.steps[at]} />
            ))}
          </ol>
        </Panel>
      )}
      <ListPanel title="Parts" rows={rows} few={50} />
    </>
  );
}
