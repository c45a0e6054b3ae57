import { hasCode } from '../../os/files.ts';
import type { Variables } from '../../os/redact.ts';
import { messageOf } from '../../task/problem.ts';
import { labelsInUse, serving, whyUnserved } from '../../team/workers.ts';
import { readSurvey, type Survey, writeSurvey } from '../local/worker-notes.ts';
import { ownerEnvironment, type Team } from './team.ts';

/** A Redis that cannot be used is part of the answer. */
export async function askForWorkers(env: Variables): Promise<Survey> {
  const [{ askOnce, readAddress }, { listWorkers, VERSION }] = await Promise.all([
    import('../../job/worker/redis.ts'),
    import('../../job/worker/presence.ts'),
  ]);
  const survey: Survey = { workers: [], version: VERSION, fault: null };
  try {
    survey.workers = await askOnce(readAddress(env), listWorkers);
  } catch (error) {
    survey.fault = messageOf(error);
  }
  return survey;
}

/** Asks Redis, and leaves a note for the plan and the list of holds. Null, with nothing loaded, without `runs_on`. */
export async function surveyWorkers(team: Team): Promise<Survey | null> {
  if (labelsInUse(team).length === 0) return null;
  const survey = await askForWorkers(ownerEnvironment(team.root));
  try {
    writeSurvey(team.root, survey);
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EROFS', 'EPERM', 'ENOSPC')) throw error;
  }
  return survey;
}

/** From the note, with no network. */
export function workersByLabel(team: Team): Map<string, string[] | { lack: string }> {
  const labels = labelsInUse(team);
  const survey = labels.length > 0 ? readSurvey(team.root) : null;
  if (survey === null) return new Map();
  const { workers, version, fault } = survey;
  return new Map(
    labels.map((label) => {
      const lack = fault ?? whyUnserved(label, workers, version);
      return [label, lack === null ? serving(label, workers, version) : { lack }];
    }),
  );
}
