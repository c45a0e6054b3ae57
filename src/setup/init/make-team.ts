import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readText } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { git } from '../../os/git.ts';
import { SETTINGS } from '../../store/files/layout.ts';
import { projectFolder } from '../../store/files/project-folder.ts';
import { writePointer } from '../../store/git/pointer.ts';
import { moveWait } from '../../store/migrate/wait.ts';
import { openView } from '../../store/read/view.ts';
import { type LaidOut, layOutTeam } from '../../store/write/lay-out-team.ts';
import { messageOf, type Problem, Refusal, refuseProblems } from '../../task/problem.ts';
import { readSettings } from '../../team/read-settings.ts';
import { carryIdentity, repositoryAround } from '../code-repository.ts';
import { packageRoot, starterFiles, starterSettings } from '../starter-team.ts';
import { type Adoption, adoptRoles } from './adopt-roles.ts';
import { type FoundProject, findProject, withProject } from './find-project.ts';
import type { Place } from './place-team.ts';

export interface NewTeam extends LaidOut, Pick<Adoption, 'adopted' | 'added' | 'coder'> {
  root: string;
  /** The repository from which crewtab now finds the team. */
  codeRepository: string | null;
  /** What was chosen for it. Null if the team had settings already. */
  project: FoundProject | null;
  agents: string[];
  /** The folder of the role files. */
  roles: string;
  problems: Problem[];
}

/** The starter settings' first line points editors at it. */
const SCHEMA: string = 'crewtab.schema.json';

function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw new Refusal(`${path} cannot be the team's folder`, [
      messageOf(error),
      'Name another: see crewtab help init.',
    ]);
  }
}

/** A team that is there already gets only the files that it lacks. */
function keepTeam({ root, code }: Place, settingsText: string): Adoption {
  const { settings, problems } = readSettings(settingsText);
  if (settings === null) throw refuseProblems(problems);
  const wait = moveWait(root, settings);
  if (wait !== null) throw new Refusal(wait);
  const folders = Object.values(settings.projects).map(({ path }) => realPath(projectFolder(root, path)));
  if (code !== null && !folders.some((folder) => `${folder}/`.startsWith(`${code}/`))) {
    throw new Refusal(`The team in ${root} does not work on ${code}`, [
      `Give it a project with the path ${relative(root, code)}, or make another team: crewtab init --team DIR`,
    ]);
  }
  const coder = settings.agents.includes('pax') ? 'pax' : (settings.agents[0] ?? settings.manager);
  return { settingsText, files: {}, adopted: [], added: [], coder, leftOut: [] };
}

export async function makeTeam(place: Place, argv: [node: string, bin: string]): Promise<NewTeam> {
  const { root, code } = place;
  const packaged = (path: string): string => readFileSync(join(packageRoot(argv[1]), path), 'utf8');
  makeFolder(root);
  const own = readText(join(root, SETTINGS));
  const project = own === null && code !== null ? await findProject(code, root) : null;
  const starter = project ? withProject(starterSettings(argv[1]), project) : starterSettings(argv[1]);
  const { settingsText, files, leftOut, ...roles } =
    own === null ? adoptRoles(code ?? root, starter, (name) => packaged(`agents/${name}.md`)) : keepTeam(place, own);
  const isHeld = existsSync(join(root, '.git')) || (own !== null && (await repositoryAround(root)) !== null);
  if (!isHeld) await git(root, ['init', '--initial-branch=main']);
  if (own === null && code !== null) await carryIdentity(code, root);
  const schema = settingsText.includes(SCHEMA) ? { [SCHEMA]: packaged(SCHEMA) } : {};
  const laidOut = await layOutTeam(root, { ...starterFiles(argv[1], settingsText), ...files, ...schema }, argv);
  if (code !== null) await writePointer(code, 'team', root);
  const { settings, problems } = (await openView(root)).team;
  const team = { root, codeRepository: code, project, agents: settings.agents, roles: settings.roles };
  return { ...team, ...roles, ...laidOut, problems: [...leftOut, ...problems] };
}
