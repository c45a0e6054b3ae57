// What follows once the new folder is the team. Each part may run again, after a crash.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gitDirOf } from '../../forge/git-folders.ts';
import { listFolder } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { git, tryGit } from '../../os/git.ts';
import { readUserCrontab, writeUserCrontab } from '../../os/user-crontab.ts';
import { installedBlock, readBlock, withBlock } from '../../schedule/crontab.ts';
import { LOCAL, SETTINGS, WORKTREES } from '../../store/files/layout.ts';
import type { Team } from '../../store/read/team.ts';
import { teamCrontab } from '../crontab-lines.ts';
import { teamPaths } from './team-paths.ts';

/** With the work that is not committed yet. */
export async function moveWorktrees(from: string, root: string): Promise<void> {
  const folder = join(root, WORKTREES);
  if (existsSync(join(from, WORKTREES))) renameSync(join(from, WORKTREES), folder);
  const all = listFolder(folder).flatMap((project) =>
    listFolder(join(folder, project)).map((name) => join(folder, project, name)),
  );
  for (const dir of all) if (gitDirOf(dir) !== null) await tryGit(dir, ['worktree', 'repair']);
}

/** The user's crontab with the heartbeats in the new folder. Null if it has none of this team's. */
export async function movedCrontab(from: string, team: Team, argv: [string, string]): Promise<string | null> {
  const hasCron = (process.env.PATH ?? '').split(':').some((folder) => existsSync(join(folder, 'crontab')));
  const before = hasCron ? await readUserCrontab() : '';
  const without = withBlock(before, from, null);
  if (without.trim() === before.trim()) return null;
  const { program } = readBlock(installedBlock(before, from) ?? before);
  // Heartbeats that were commented out stay off. The others keep the PATH that they had.
  return withBlock(without, team.root, program && teamCrontab(team.root, team.settings, argv, { PATH: program.path }));
}

export async function moveCrontab(from: string, team: Team, argv: [string, string]): Promise<boolean> {
  const text = await movedCrontab(from, team, argv);
  if (text !== null) await writeUserCrontab(text);
  return text !== null;
}

/** In one commit of those paths alone. Returns what git said if it refused that: the removal is then left staged. */
export async function removeOldFiles(from: string, team: Team): Promise<string | null> {
  const { removed } = await teamPaths({ ...team, root: from });
  const literal = (args: string[], input: string = ''): Promise<string> =>
    git(from, ['--literal-pathspecs', ...args], { input });
  const tracked = await literal(['ls-tree', '-r', '-z', '--name-only', 'HEAD', '--', ...removed]);
  await literal(['rm', '-r', '--force', '--quiet', '--ignore-unmatch', '--', ...removed]);
  for (const path of [...removed, SETTINGS]) rmSync(join(from, path), { recursive: true, force: true });
  await removeFolder(join(from, LOCAL));
  if (tracked === '') return null;
  const input = tracked.replace(/[^\0]+/g, ':(literal)$&');
  const only = ['--only', '--pathspec-from-file=-', '--pathspec-file-nul'];
  const message = 'chore: move the crewtab team to its own repository';
  const { code, stdout, stderr } = await tryGit(from, ['commit', '-m', message, ...only], { input });
  return code === 0 ? null : `${stderr}${stdout}`.trim();
}
