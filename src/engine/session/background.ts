import type { Project } from '../../forge/project.ts';
import { tryGit } from '../../os/git.ts';
import { recall } from '../../rules/memory/recall.ts';
import { RULES } from '../../store/files/layout.ts';
import type { View } from '../../store/read/view.ts';
import { openMemory } from '../../store/records/memory-file.ts';
import type { Background } from '../prompts/parts.ts';
import { roleOf } from './job-parts.ts';

/** From the project's branch, not the checkout: an author cannot write its own or its reviewer's instructions. */
async function projectGuide({ path, branch }: Project): Promise<string> {
  const read = (name: string): Promise<{ stdout: string }> =>
    tryGit(path, ['cat-file', 'blob', `refs/heads/${branch}:./${name}`]);
  const files = await Promise.all(['CLAUDE.md', 'AGENTS.md'].map(read));
  return [...new Set(files.map(({ stdout }) => stdout.trim()))].join('\n\n');
}

export async function background({ team, files }: View, agent: string, project: Project | null): Promise<Background> {
  return {
    role: roleOf(team, agent),
    rules: files.read(RULES),
    guide: project && (await projectGuide(project)),
    memory: recall(openMemory({ team, files }, agent, Date.now())),
  };
}
