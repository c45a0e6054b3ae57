import { join } from 'node:path';
import type { Machine } from '../../job/job.ts';
import { CACHE, outputFolder, RULES, RUN, SETTINGS, TRANSCRIPTS } from '../../store/files/layout.ts';
import { projectFolder } from '../../store/files/project-folder.ts';
import { callFolder } from '../../store/local/sessions.ts';
import { checkoutFolder } from '../../store/read/task-work.ts';
import { ownerEnvironment, type Team } from '../../store/read/team.ts';

const TEAM_FILES: string[] = [
  SETTINGS,
  RULES,
  CACHE,
  'queues',
  'records',
  'logs',
  'scripts',
  'workspace',
  '.git',
  '.env',
];

/** The team's own machine, as a place for a session's job. */
export function teamMachine({ root, settings }: Team, session: string): Machine {
  const inTeam = (...paths: string[]): string[] => paths.map((path) => join(root, path));
  return {
    root,
    dir: callFolder(root, session),
    ownerEnv: ownerEnvironment(root),
    protect: { write: inTeam(...TEAM_FILES, settings.roles), read: inTeam('.env', TRANSCRIPTS) },
    visible: [...inTeam('workspace'), ...settings.visible.map((path) => projectFolder(root, path))],
    hidden: [root, ...inTeam('.env', RUN, TRANSCRIPTS)],
    locks: join(root, RUN, 'jobs'),
    checkoutFolder: (project, name) => checkoutFolder(root, project, name),
    outputFolder: (task) => join(root, outputFolder(task)),
  };
}
