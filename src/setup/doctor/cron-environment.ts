import { homedir, userInfo } from 'node:os';
import { readUserCrontab } from '../../os/user-crontab.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { installedBlock, readBlock } from '../../schedule/crontab.ts';
import { dotenv } from '../../store/read/team.ts';
import type { Settings } from '../../team/settings.ts';
import { teamCrontab } from '../crontab-lines.ts';
import { type Finding, note, type Patient } from './finding.ts';

/** With the installed lines' PATH, or else the one that an install would give them now. */
export async function cronEnvironment({ root, argv }: Runtime, settings: Settings): Promise<Patient['cronEnv']> {
  // The crontab's own check reports these failures.
  const block = await readUserCrontab()
    .then((crontab) => installedBlock(crontab, root))
    .catch(() => null)
    .then((installed) => installed ?? teamCrontab(root, settings, argv, process.env))
    .catch(() => '');
  return {
    ...dotenv(root),
    HOME: homedir(),
    LOGNAME: userInfo().username,
    SHELL: '/bin/sh',
    PATH: readBlock(block).program?.path ?? process.env.PATH,
  };
}

export function onlyInShell(names: string[], { cronEnv }: Patient): Finding[] {
  return [...new Set(names)]
    .filter((name) => process.env[name] && !cronEnv[name])
    .map((name) => note(`${name} is set only in this shell, so it will not reach cron`, "Put it in the team's .env."));
}
