// Copies of the team's other projects. The owner's own folders hold secrets and unfinished work, so none is shown.
import { checkProject, openRepository, type Project } from '../forge/project.ts';
import { messageOf } from '../task/problem.ts';
import type { Copy } from './bounds.ts';
import { withCommit } from './checkout/throwaway.ts';
import type { Machine } from './job.ts';

export interface Others {
  copies: Copy[];
  /** For the agent: where each is, or why it is not there. */
  findings: string[];
}

/** Each at the tip of its branch, for as long as `use` runs. One that is out of order holds up no work in another. */
export async function withOthers<T>(
  machine: Machine,
  { projects, name, isWritable }: { projects: Project[]; name: string; isWritable: boolean },
  use: (others: Others) => Promise<T>,
): Promise<T> {
  const [copies, lines]: [Copy[], string[]] = [[], []];
  const title = isWritable ? 'Copies of other projects, to read and run' : "The team's other projects, to read only";
  async function open([project, ...rest]: Project[]): Promise<T> {
    if (project === undefined)
      return use({ copies, findings: lines[0] ? [`# ${title}\n\n${lines.join('\n')}\n`] : [] });
    let isOpen = false;
    try {
      const fault = await checkProject(project);
      if (fault !== null) throw new Error(fault);
      const { tip } = await openRepository(project);
      // Its ignored files are for running it.
      const shown = isWritable ? project : { ...project, copy: [] };
      return await withCommit(machine, { project: shown, commit: tip }, name, (copy) => {
        isOpen = true;
        copies.push({ ...copy, project, isWritable });
        lines.push(`- ${project.name}: ${copy.cwd}`);
        return open(rest);
      });
    } catch (error) {
      if (isOpen) throw error;
      lines.push(`- ${project.name} cannot be shown: ${messageOf(error)}`);
      return open(rest);
    }
  }
  return open(projects);
}
