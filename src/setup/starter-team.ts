// The starter team is the package's own root. This file reads it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyMemory } from '../format/memory/learnings.ts';
import { listFolder, readText } from '../os/files.ts';
import { learningsPath, queuePath, RULES, rolePath, SETTINGS } from '../store/files/layout.ts';
import { refuseProblems } from '../task/problem.ts';
import { readSettings } from '../team/read-settings.ts';
import { exampleCrontab } from './crontab-lines.ts';

export const packageRoot = (bin: string): string => join(bin, '../..');

export function starterSettings(bin: string): string {
  return readFileSync(join(packageRoot(bin), SETTINGS), 'utf8');
}

/** Not copied from the package, whose own queues may hold tasks. */
function emptyQueue(agent: string): string {
  return `# Tasks for ${agent}

Copy this template to the end of the file, outside the fence. crewtab gives the task its ID. Only the heading is required.

\`\`\`markdown
## TASK: What to do

- **Priority**: 3
- **Description**: Why it matters, and where to start.
- **Acceptance Criteria**:
  - Something that can be checked
\`\`\`
`;
}

/** The files, by path, of a team with this crewtab.yaml. */
export function starterFiles(bin: string, settingsText: string): Record<string, string> {
  const { settings, problems } = readSettings(settingsText);
  if (settings === null) throw refuseProblems(problems);
  const from = packageRoot(bin);
  const scripts = listFolder(join(from, 'scripts')).flatMap((name) => (name.endsWith('.sh') ? `scripts/${name}` : []));
  const roles = settings.roles === 'agents' ? settings.agents.map((agent) => rolePath(settings, agent)) : [];
  const copies = [RULES, '.env.example', ...scripts, ...roles].flatMap((path): [string, string][] => {
    const text = readText(join(from, path));
    return text === null ? [] : [[path, text]];
  });
  return {
    [SETTINGS]: settingsText,
    ...Object.fromEntries(copies),
    ...Object.fromEntries(settings.agents.map((agent) => [queuePath(agent), emptyQueue(agent)])),
    ...Object.fromEntries(settings.agents.map((agent) => [learningsPath(agent), emptyMemory(agent)])),
    'crontab.example': exampleCrontab(settings),
    'logs/.gitkeep': '',
    'workspace/.gitkeep': '',
  };
}
