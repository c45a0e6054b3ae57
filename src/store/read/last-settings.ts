import { tryGit } from '../../os/git.ts';
import type { Settings } from '../../team/settings.ts';
import { Draft } from '../files/draft.ts';
import { SETTINGS } from '../files/layout.ts';
import { homeBranch, textAt } from '../git/repository.ts';
import { openTeam, type Team } from './team.ts';

/** Enough to reach Slack with, when the rest cannot be read. */
export type TeamSettings = Pick<Team, 'root' | 'settings'>;

const MOST_VERSIONS: number = 50;

async function committedSettings(root: string): Promise<Settings | null> {
  const { readSettings } = await import('../../team/read-settings.ts');
  const { stdout } = await tryGit(root, ['rev-list', `-${MOST_VERSIONS}`, homeBranch(root) ?? 'HEAD', '--', SETTINGS]);
  for (const commit of stdout.split('\n').filter(Boolean)) {
    const { settings } = readSettings((await textAt(root, commit, SETTINGS)) ?? '');
    if (settings !== null) return settings;
  }
  return null;
}

/** For telling the owner of a failure: the last settings that could be read on the team's own branch. */
export async function lastSettings(root: string): Promise<Settings | null> {
  const { stdout } = await tryGit(root, ['branch', '--show-current']);
  const onDisk = (): Promise<Settings | null> =>
    openTeam(new Draft(root)).then(
      ({ settings }) => settings,
      () => null,
    );
  if ([null, stdout.trim()].includes(homeBranch(root))) return (await onDisk()) ?? committedSettings(root);
  return (await committedSettings(root)) ?? onDisk();
}
