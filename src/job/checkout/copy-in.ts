import { cpSync, existsSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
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

/** No link leads out of the checkout, so the owner's files cannot be written through one. What the tree has stays. */
export function copyIn(project: Project, checkout: string, cwd: string): void {
  copyStamps(project);
  const owners = realPath(project.path);
  const isFree = (to: string): boolean =>
    isWithin(realPath(dirname(to)), realPath(checkout)) && !lstatSync(to, { throwIfNoEntry: false })?.isSymbolicLink();

  function copy(source: string, copied: string): void {
    /** Where the checkout has what a link leads to: in this copy, or in the tree. */
    const counterpart = (target: string): string | null => {
      if (isWithin(target, source)) return join(copied, relative(source, target));
      const own = join(cwd, relative(owners, target));
      return isWithin(target, owners) && existsSync(own) ? own : null;
    };
    const filter = (from: string, to: string): boolean => {
      if (!isFree(to)) return false;
      if (!lstatSync(from).isSymbolicLink()) return true;
      if (!existsSync(from) || existsSync(to)) return false;
      const own = counterpart(realPath(from));
      if (own === null) copy(realPath(from), to);
      else symlinkSync(relative(dirname(to), own) || '.', to);
      return false;
    };
    cpSync(source, copied, { recursive: true, force: false, filter });
  }

  for (const entry of project.copy) copy(realPath(join(project.path, entry)), join(cwd, entry));
}
