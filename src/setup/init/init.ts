import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { command } from '../../commands/command.ts';
import { optional } from '../../commands/inputs.ts';
import { realPath } from '../../os/folders.ts';
import type { NewTeam } from './make-team.ts';

export const init = command({
  name: 'init',
  summary: 'Lay out a team. For a code repository NAME it goes in ../NAME-team, and no file of the code changes',
  callers: ['owner'],
  input: z.strictObject({
    dir: optional(z.string(), 'A code repository, or a folder for a team with no code yet; by default the current one'),
    team: optional(z.string(), "The folder for a code repository's team, in place of ../NAME-team"),
  }),
  async run({ root: from, argv }, { dir = '.', team }): Promise<NewTeam> {
    const [{ placeTeam }, { makeTeam }] = await Promise.all([import('./place-team.ts'), import('./make-team.ts')]);
    const wanted = team === undefined ? null : realPath(resolve(from, team));
    return makeTeam(await placeTeam(realPath(resolve(from, dir)), wanted), argv);
  },
});
