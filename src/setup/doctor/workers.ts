import { workerHolds } from '../../rules/holds/workers.ts';
import { askForWorkers } from '../../store/read/workers.ts';
import { describeWorker, labelsInUse } from '../../team/workers.ts';
import { type Finding, fault, fromMessage, ok, type Patient } from './finding.ts';

export async function checkWorkers({ team, cronEnv }: Patient): Promise<Finding[]> {
  if (labelsInUse(team).length === 0) return [];
  const survey = await askForWorkers(cronEnv);
  if (survey.fault !== null) return [fromMessage(survey.fault)];
  return [
    ...survey.workers.map((worker) => ok(`${worker.name}: ${describeWorker(worker).join('; ')}`)),
    ...workerHolds(team, survey).map(({ text, action }) => fault(text, `On the worker's machine: ${action}`)),
  ];
}
