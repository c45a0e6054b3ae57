import type { Runtime } from '../../rules/runtime.ts';
import { Draft } from '../../store/files/draft.ts';
import { ignoreLocalFiles } from '../../store/local/notes.ts';
import { openTeam, teamRedactor } from '../../store/read/team.ts';
import { messageOf } from '../../task/problem.ts';
import { cronEnvironment } from './cron-environment.ts';
import { checkErrorLogs } from './error-logs.ts';
import { type Finding, fromMessage, type Patient } from './finding.ts';
import { checkGitVersion, checkRepository } from './git.ts';
import { checkProjects } from './projects.ts';
import { checkGitHubAccess, checkSync } from './remotes.ts';
import { checkRunners } from './runners.ts';
import { checkSchedule } from './schedule.ts';
import { checkSecrets } from './secrets.ts';
import { checkSlackAccess } from './slack.ts';
import { checkTeamFiles } from './team-files.ts';
import { checkWorkers } from './workers.ts';

export type Result = Finding & { area: string };
type Checks<Subject> = [area: string, check: (subject: Subject) => Promise<Finding[]>][];

const OF_THE_HOST: Checks<Runtime> = [
  ['git', checkGitVersion],
  ['git', checkRepository],
  ['secrets', checkSecrets],
];

/** These need settings that load. */
const OF_THE_TEAM: Checks<Patient> = [
  ['team', checkTeamFiles],
  ['projects', checkProjects],
  ['runners', checkRunners],
  ['workers', checkWorkers],
  ['schedule', checkSchedule],
  ['schedule', checkErrorLogs],
  ['slack', checkSlackAccess],
  ['github', checkGitHubAccess],
  ['sync', checkSync],
];

/** A check that throws has found a fault, and the others still run. */
async function runChecks<Subject>(checks: Checks<Subject>, subject: Subject): Promise<Result[]> {
  const results: Result[] = [];
  for (const [area, check] of checks) {
    const findings = await check(subject).catch((error: unknown) => [fromMessage(messageOf(error))]);
    results.push(...findings.map((finding) => ({ area, ...finding })));
  }
  return results;
}

export async function examine(runtime: Runtime): Promise<Result[]> {
  ignoreLocalFiles(runtime.root);
  const results = await runChecks(OF_THE_HOST, runtime);
  try {
    const team = await openTeam(new Draft(runtime.root));
    results.push(
      ...(await runChecks(OF_THE_TEAM, { runtime, team, cronEnv: await cronEnvironment(runtime, team.settings) })),
    );
  } catch (error) {
    const problems = messageOf(error).split(/\n(?=\S)/);
    results.push(...problems.map((problem) => ({ area: 'team', ...fromMessage(problem) })));
  }
  const redact = teamRedactor(runtime.root);
  return results.map((result) => ({ ...result, detail: redact(result.detail) }));
}
