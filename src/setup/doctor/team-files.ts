import { openView } from '../../store/read/view.ts';
import { brokenRecords } from '../../store/records/broken-records.ts';
import { describeProblem } from '../../task/problem.ts';
import { type Finding, fromMessage, ok, type Patient } from './finding.ts';

export async function checkTeamFiles({ runtime, team }: Patient): Promise<Finding[]> {
  const view = await openView(runtime.root);
  const problems = [...team.problems, ...view.board.problems, ...brokenRecords(view)];
  if (problems.length === 0) return [ok(`The settings, roles and queues load: ${team.settings.agents.join(', ')}`)];
  return problems.map((problem) =>
    fromMessage(describeProblem(problem), problem.severity === 'error' ? 'fault' : 'note'),
  );
}
