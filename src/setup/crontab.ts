import * as z from 'zod/mini';
import { command } from '../commands/command.ts';
import { optional } from '../commands/inputs.ts';
import { readUserCrontab, writeUserCrontab } from '../os/user-crontab.ts';
import type { Runtime } from '../rules/runtime.ts';
import { readBlock, withBlock } from '../schedule/crontab.ts';
import type { Beat } from '../schedule/stagger.ts';
import { Draft } from '../store/files/draft.ts';
import { ignoreLocalFiles, writeNote } from '../store/local/notes.ts';
import { openTeam } from '../store/read/team.ts';
import { Refusal } from '../task/problem.ts';
import { teamCrontab } from './crontab-lines.ts';

/** When the block was installed, so that `doctor` knows from when to expect heartbeats. */
export const INSTALLED_AT: string = 'crontab-installed';

export interface Schedule {
  action: 'print' | 'install' | 'uninstall';
  /** Whether the user's crontab was written. */
  changed: boolean;
  /** Null after an uninstall. */
  block: string | null;
  beats: Beat[];
}

async function wantedBlock({ root, argv }: Runtime): Promise<string> {
  return teamCrontab(root, (await openTeam(new Draft(root))).settings, argv, process.env);
}

export const crontab = command({
  name: 'crontab',
  summary: "Print the team's staggered heartbeats for cron, or install them",
  callers: ['owner'],
  input: z.strictObject({
    install: optional(z.boolean(), "Add or replace this team's block in your crontab"),
    uninstall: optional(z.boolean(), "Remove this team's block from your crontab"),
  }),
  async run(context, { install, uninstall }): Promise<Schedule> {
    const { root } = context;
    if (install && uninstall) throw new Refusal('Give --install or --uninstall, not both', [], 'usage');
    ignoreLocalFiles(root);
    // An uninstall reads no settings: it must work when they are broken.
    const block = uninstall ? null : await wantedBlock(context);
    const { beats } = readBlock(block ?? '');
    if (!install && !uninstall) return { action: 'print', changed: false, block, beats };
    const before = await readUserCrontab();
    const after = withBlock(before, root, block);
    if (after !== before) {
      await writeUserCrontab(after);
      writeNote(root, INSTALLED_AT, install ? context.now() : null);
    }
    return { action: install ? 'install' : 'uninstall', changed: after !== before, block, beats };
  },
});
