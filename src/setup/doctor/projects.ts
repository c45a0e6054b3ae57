import { checkProject, openRepository, type Project } from '../../forge/project.ts';
import { upstreamOf } from '../../forge/upstream.ts';
import { copyableSetup, copyInputs } from '../../job/checkout/setup-inputs.ts';
import { openProject } from '../../store/read/projects.ts';
import { oneLine } from '../../task/notices.ts';
import { messageOf } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { type Finding, fault, fromMessage, note, ok, type Patient } from './finding.ts';
import { rehearse } from './rehearse.ts';

async function checkUpstream({ team, cronEnv }: Patient, project: Project): Promise<Finding[]> {
  const { name, branch } = project;
  const pushes = team.settings.projects[name]?.push === true && !project.github;
  const upstream = project.github ? null : await upstreamOf(project);
  if (upstream === null) {
    const mend = `Run git push -u origin ${branch} in ${project.path}.`;
    return pushes ? [fault(`${name} has push set, and ${branch} has no upstream`, mend)] : [];
  }
  const { git } = await openRepository(project);
  const options = { env: { PATH: cronEnv.PATH ?? '', SSH_AUTH_SOCK: '' }, timeoutMs: MINUTE };
  const { code, stderr } = await git.attempt(['ls-remote', '--', upstream.remote, upstream.theirs], options);
  if (code === 0) return [ok(`${name}: ${branch} follows ${upstream.name}`)];
  const detail = `${name}: cron cannot reach ${upstream.name}: ${oneLine(stderr, 300)}`;
  return [
    (pushes ? fault : note)(detail, 'Give git a key or a credential helper that needs no terminal and no agent.'),
  ];
}

async function checkSetupIsShared(project: Project): Promise<Finding[]> {
  const { name } = project;
  const repository = await openRepository(project);
  if (copyableSetup(project).length === 0 || (await copyInputs(project, repository, repository.tip)) !== null)
    return [];
  return [
    note(
      `${name}: every task, review and check installs afresh, since an install script or a local dependency may read any file`,
      `To install once, name all the files that those read in projects.${name}.setup_inputs.`,
    ),
  ];
}

async function checkOne(patient: Patient, name: string): Promise<Finding[]> {
  const project = await openProject(patient.team, name);
  const failure = await checkProject(project);
  if (failure !== null) return [fromMessage(failure)];
  const found =
    project.checks.length > 0
      ? ok(`${name}: ${project.branch} in ${project.path}`)
      : note(`${name} has no checks, so work is merged untested`, `Set projects.${name}.checks, as in [npm test].`);
  // Its setup and checks may need what only a worker has.
  const rehearsed = patient.team.settings.projects[name]?.runs_on ? [] : await rehearse(patient, project);
  return [found, ...rehearsed, ...(await checkSetupIsShared(project)), ...(await checkUpstream(patient, project))];
}

export async function checkProjects(patient: Patient): Promise<Finding[]> {
  const names = Object.keys(patient.team.settings.projects);
  if (names.length === 0) {
    return [
      note('No project, so each task gets a folder in workspace/', 'Name your code under projects in crewtab.yaml.'),
    ];
  }
  const findings: Finding[] = [];
  // One at a time: two projects' checks may want the same port or database.
  for (const name of names) {
    findings.push(...(await checkOne(patient, name).catch((error: unknown) => [fromMessage(messageOf(error))])));
  }
  return findings;
}
