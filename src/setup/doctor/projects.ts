import { checkProject } from '../../forge/project.ts';
import { openProject } from '../../store/read/projects.ts';
import { type Finding, fromMessage, note, ok, type Patient } from './finding.ts';

export async function checkProjects({ team }: Patient): Promise<Finding[]> {
  const names = Object.keys(team.settings.projects);
  if (names.length === 0) {
    return [
      note('No project, so each task gets a folder in workspace/', 'Name your code under projects in crewtab.yaml.'),
    ];
  }
  return Promise.all(
    names.map(async (name) => {
      const project = await openProject(team, name);
      const failure = await checkProject(project);
      if (failure !== null) return fromMessage(failure);
      if (project.checks.length > 0) return ok(`${name}: ${project.branch} in ${project.path}`);
      return note(
        `${name} has no checks, so work is merged untested`,
        `Set projects.${name}.checks, as in [npm test].`,
      );
    }),
  );
}
