// Where only one side of a merge is migrated, the migration must not pass for that side's edit.
import { git } from '../../os/git.ts';
import { readSettings } from '../../team/read-settings.ts';
import { type Settings, UPGRADE_HINT } from '../../team/settings.ts';
import { Draft } from '../files/draft.ts';
import { SETTINGS } from '../files/layout.ts';
import { QueueFiles } from '../files/queue-files.ts';
import { type Repository, textAt } from '../git/repository.ts';
import { markSettings } from '../migrate/mark-settings.ts';
import { applySteps } from '../migrate/steps.ts';
import { type Commits, MergeIndex } from './merge-files.ts';

const STORED: string[] = [SETTINGS, 'queues', 'records', 'workspace/TASK-*.md'];
const NOBODY: Record<string, string> = {
  GIT_AUTHOR_NAME: 'crewtab',
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: 'crewtab',
  GIT_COMMITTER_EMAIL: '',
};

/** A child of the commit, in no branch, with the files that its migration would have made. */
async function migrated(repository: Repository, commit: string, settings: Settings, isOld: boolean): Promise<string> {
  const index = new MergeIndex(repository);
  try {
    const files = new Draft(await index.checkOut(commit, STORED));
    if (isOld) await applySteps({ files, queues: new QueueFiles(files, settings.timezone), settings });
    files.write(SETTINGS, markSettings(files.read(SETTINGS) ?? '', isOld));
    for (const { path, after } of files.changes()) {
      const fromTop = repository.prefix + path;
      await (after === null ? index.put(fromTop, undefined) : index.putText(fromTop, after));
    }
    const args = ['commit-tree', '--no-gpg-sign', '-m', 'migrated', '-p', commit, await index.tree()];
    return await git(repository.root, args, { env: NOBODY });
  } finally {
    index.remove();
  }
}

/** The same three commits, or stand-ins for those in format 1 if a side has been migrated since the base. */
export async function inOneFormat(repository: Repository, commits: Commits): Promise<Commits> {
  const settingsAt = async (commit: string): Promise<Settings | null> =>
    readSettings((await textAt(repository.root, commit, SETTINGS)) ?? '').settings;
  const base = await settingsAt(commits.base);
  if (base === null || base.format !== undefined) return commits;
  const [host, guest] = await Promise.all([settingsAt(commits.host), settingsAt(commits.guest)]);
  const marked = [host, guest].find((settings) => settings?.format !== undefined);
  if (!marked) return commits;
  const standIn = async (commit: string, settings: Settings | null): Promise<string> =>
    settings === null || settings.format !== undefined
      ? commit
      : migrated(repository, commit, settings, marked[UPGRADE_HINT] !== undefined);
  return {
    base: await standIn(commits.base, base),
    host: await standIn(commits.host, host),
    guest: await standIn(commits.guest, guest),
  };
}
