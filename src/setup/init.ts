import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { command } from '../commands/command.ts';
import { optional } from '../commands/inputs.ts';
import { readText } from '../os/files.ts';
import { SETTINGS } from '../store/files/layout.ts';
import { openView } from '../store/read/view.ts';
import type { LaidOut } from '../store/write/lay-out-team.ts';
import { messageOf, type Problem, Refusal } from '../task/problem.ts';

export interface NewTeam extends LaidOut {
  root: string;
  agents: string[];
  /** The folder of the role files. */
  roles: string;
  problems: Problem[];
}

/** The starter settings' first line points editors at it. */
const SCHEMA: string = 'crewtab.schema.json';

function makeFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    return realpathSync(path);
  } catch (error) {
    throw new Refusal(`${path} cannot be the team's folder`, [messageOf(error), 'Name another: crewtab init DIR']);
  }
}

export const init = command({
  name: 'init',
  summary: 'Lay out a starter team, or adopt the agents in .claude/agents. No file of yours is overwritten',
  callers: ['owner'],
  input: z.strictObject({ dir: optional(z.string(), "The team's folder; by default the current one") }),
  async run({ root: from, argv }, { dir = '.' }): Promise<NewTeam> {
    const [{ packageRoot, starterFiles, starterSettings }, { adoptRoles }, { layOutTeam }] = await Promise.all([
      import('./starter-team.ts'),
      import('./adopt-roles.ts'),
      import('../store/write/lay-out-team.ts'),
    ]);
    const root = makeFolder(resolve(from, dir));
    const starter = starterSettings(argv[1]);
    const own = readText(join(root, SETTINGS));
    const { settingsText, leftOut } = own === null ? adoptRoles(root, starter) : { settingsText: own, leftOut: [] };
    const schema =
      own === null || own.includes(SCHEMA)
        ? { [SCHEMA]: readFileSync(join(packageRoot(argv[1]), SCHEMA), 'utf8') }
        : {};
    const laidOut = await layOutTeam(root, { ...starterFiles(argv[1], settingsText ?? starter), ...schema }, argv);
    const { settings, problems } = (await openView(root)).team;
    return { root, agents: settings.agents, roles: settings.roles, ...laidOut, problems: [...leftOut, ...problems] };
  },
});
