import type { CliCommand } from './cli-command.ts';
import { AUDIT, RECORDS } from './commands/audit.ts';
import { BOARD } from './commands/board.ts';
import { BY_HAND } from './commands/by-hand.ts';
import { DASHBOARD } from './commands/dashboard.ts';
import { FILES } from './commands/files.ts';
import { MEMORY } from './commands/memory.ts';
import { REPORT } from './commands/report.ts';
import { SESSIONS } from './commands/sessions.ts';
import { SETUP } from './commands/setup.ts';
import { TASKS } from './commands/tasks.ts';
import { TEAM } from './commands/team.ts';
import { WORKER } from './commands/worker.ts';

/** Every command, under its heading in the help. */
export const GROUPS: [heading: string, commands: CliCommand[]][] = [
  ['Set up', SETUP],
  ['Look', [...BOARD, ...REPORT, ...AUDIT]],
  ['Dashboard and API', DASHBOARD],
  ['Tasks', [...TASKS, ...BY_HAND]],
  ['Team', TEAM],
  ['Memory', MEMORY],
  ['Sessions', [...SESSIONS, ...WORKER]],
  ['Files', [...FILES, ...RECORDS]],
];
