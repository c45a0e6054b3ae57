import type { Hold } from '../../schedule/hold.ts';
import { readSurvey, type Survey } from '../../store/local/worker-notes.ts';
import type { Team } from '../../store/read/team.ts';
import type { View } from '../../store/read/view.ts';
import { labelsInUse, whyUnserved } from '../../team/workers.ts';

export function workerHolds(team: Team, { workers, version, fault }: Survey): Hold[] {
  const labels = labelsInUse(team);
  if (fault !== null) {
    const text = `Work for the workers waits: ${fault.split('\n')[0]}`;
    return [{ key: 'redis', text, action: 'crewtab doctor' }];
  }
  const unserved = labels.flatMap((label): Hold[] => {
    const why = whyUnserved(label, workers, version);
    return why
      ? [{ key: `no worker (${label})`, text: `Work waits: ${why}`, action: `crewtab worker --label ${label}` }]
      : [];
  });
  const mismatched = workers
    .filter((worker) => worker.version !== version && worker.labels.some((label) => labels.includes(label)))
    .map(({ name, version: theirs }) => ({
      key: `worker's version (${name})`,
      text: `The worker ${name} has crewtab ${theirs} and this machine has ${version}, so it gets no job`,
      action: `npm install -g crewtab@${version}`,
    }));
  return [...unserved, ...mismatched];
}

/** A label with no worker, a worker of another version, or a Redis that cannot be used. */
export function missingWorkers({ team }: View): Hold[] {
  const survey = labelsInUse(team).length > 0 ? readSurvey(team.root) : null;
  return survey ? workerHolds(team, survey) : [];
}
