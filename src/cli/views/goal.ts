import { type GoalDetail, type ProposedPlan, placeOfStep } from '../../rules/goals/describe-goal.ts';
import { describeEstimate } from '../../schedule/estimate.ts';
import type { Progress } from '../../task/goal.ts';
import { describeProblem } from '../../task/problem.ts';
import { columns } from '../terminal.ts';

export const progressLine = ({ completed, parts }: Progress): string => `${completed} of ${parts} parts completed`;

export function partsTable({ parts }: GoalDetail): string {
  return columns(parts.map((part) => [part.id, part.status, `${part.title} (${placeOfStep(part)})`]));
}

export function planPage(id: string, { approach, steps, problems, estimate, path }: ProposedPlan): string {
  const stepLines = steps.map((step) =>
    [
      `${step.id}: ${step.title} (${placeOfStep(step)})`,
      ...(step.description === '' ? [] : step.description.split('\n').map((line) => `  ${line}`.trimEnd())),
      ...step.criteria.map((criterion) => `  - ${criterion}`),
      ...step.verify.map((command) => `  Verify: ${command}`),
    ].join('\n'),
  );
  const how = `Read or edit it in ${path}. Then: crewtab approve ${id}, or crewtab reject ${id} --reason TEXT`;
  const verdict = problems.length > 0 ? problems.map(describeProblem).join('\n') : describeEstimate(estimate);
  return [approach, stepLines.join('\n'), `${verdict}\n${how}`].filter(Boolean).join('\n\n');
}
