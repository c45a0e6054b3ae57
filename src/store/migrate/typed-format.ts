import { Refusal } from '../../task/problem.ts';
import { readSettings } from '../../team/read-settings.ts';
import type { Draft } from '../files/draft.ts';
import { SETTINGS } from '../files/layout.ts';
import { textAt } from '../git/repository.ts';
import { isFormat1 } from './is-format-1.ts';

/** For a save of the settings that names a format. Copied into a team in format 1, the line would skip its migration. */
export async function refuseTypedFormat(files: Draft): Promise<void> {
  const committed = readSettings((await textAt(files.root, 'HEAD', SETTINGS)) ?? '').settings;
  if (committed === null || committed.format !== undefined || !(await isFormat1(files))) return;
  throw new Refusal(`${SETTINGS} names a format, but this team is still stored in format 1`, [
    'Remove the line "format". crewtab adds it when it migrates the team.',
  ]);
}
