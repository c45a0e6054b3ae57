import { cpSync, lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../../forge/project.ts';
import { realPath } from '../../os/folders.ts';
import { Refusal } from '../../task/problem.ts';
import { isWithin } from './tracker.ts';

/** Changes when a file that `copy` names does. */
export function copyStamps({ name, path, copy }: Project): string[] {
  return copy.map((entry) => {
    const stats = statSync(join(path, entry), { throwIfNoEntry: false });
    if (stats) return `${entry} ${stats.size} ${stats.mtimeMs}`;
    throw new Refusal(`Project ${name}: there is no ${entry} to copy in ${path}`, [
      `Put it there, or take it out of projects.${name}.copy in crewtab.yaml.`,
    ]);
  });
}

/** Copies, never links, so that the owner's files cannot be written through them. What the tree has itself stays. */
export function copyIn(project: Project, checkout: string, cwd: string): void {
  copyStamps(project);
  const filter = (_: string, to: string): boolean =>
    isWithin(realPath(dirname(to)), realPath(checkout)) && !lstatSync(to, { throwIfNoEntry: false })?.isSymbolicLink();
  for (const entry of project.copy) {
    cpSync(join(project.path, entry), join(cwd, entry), { recursive: true, dereference: true, force: false, filter });
  }
}
