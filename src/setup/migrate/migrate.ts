import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { command } from '../../commands/command.ts';
import { optional } from '../../commands/inputs.ts';
import { realPath } from '../../os/folders.ts';
import type { Migrated } from './move-team.ts';

export const migrate = command({
  name: 'migrate',
  summary: 'Move a team out of the repository that it works on, with its history, and store it in the current format',
  callers: ['owner'],
  input: z.strictObject({
    dir: optional(z.string(), "The team's new folder, from its old one; by default ../NAME-team"),
  }),
  async run({ root, argv }, { dir }): Promise<Migrated> {
    const { migrateTeam } = await import('./move-team.ts');
    return migrateTeam(root, dir === undefined ? null : realPath(resolve(root, dir)), argv);
  },
});
