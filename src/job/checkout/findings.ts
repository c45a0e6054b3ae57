// What only the checkout can tell an agent, as sections that end its prompt.
import { posix } from 'node:path';
import { type Conflict, UNDECIDED } from '../../forge/rebase.ts';
import { type Checkout, LAST_SESSION } from './open.ts';

function describe({ kind }: Conflict, path: string, branch: string): string {
  const beside = path + UNDECIDED;
  const words: Record<Conflict['kind'], string> = {
    lines: `both changed the same lines. Resolve the conflict markers, in which ${branch}'s side is first`,
    'whole-file': `both changed it, and it cannot be merged by line. It is now ${branch}'s, and yours is ${beside}`,
    submodule: `both moved this submodule. It is now at ${branch}'s commit, and ${beside} names yours`,
    'project-deleted': `${branch} deleted it, and you changed or moved it. Yours is ${beside}`,
    'task-deleted': `you deleted it, and ${branch} changed or moved it. It is back, with a note in ${beside}`,
    moved: `the two sides put different things here, or moved a file to different places. See ${beside}`,
  };
  return `- ${path}: ${words[kind]}.`;
}

export function findingsOf({ conflicts, strayed, dir, cwd }: Checkout, branch: string): string[] {
  const fromCwd = (path: string): string => posix.relative(cwd, posix.join(dir, path));
  const lines = [
    `# Conflicts\n\nYour work was put on top of ${branch}, which has changed.\n`,
    ...conflicts.map((conflict) => describe(conflict, fromCwd(conflict.path), branch)),
    ...(conflicts.some(({ kind }) => kind !== 'lines')
      ? [`\nLeave each path as it should be, then delete its ${UNDECIDED} file. No work is accepted that has one.`]
      : []),
  ];
  const stray = `# Where you left off\n\nYour last session ended away from the task's branch. Your work is the files as they were then. If any is missing, it is on the branch ${LAST_SESSION}.\n`;
  return [...(conflicts.length > 0 ? [`${lines.join('\n')}\n`] : []), ...(strayed ? [stray] : [])];
}
