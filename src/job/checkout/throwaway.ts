import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../forge/project.ts';
import { withCheckout } from '../../forge/worktree.ts';
import type { Machine } from '../job.ts';
import { outputFiles } from '../output-folder.ts';

type Use<T> = (copy: { cwd: string; checkout: string }) => Promise<T>;

export function withCommit<T>(
  machine: Machine,
  { project, commit }: { project: Project; commit: string },
  name: string,
  use: Use<T>,
): Promise<T> {
  const checkout = machine.checkoutFolder(project.name, name);
  return withCheckout(project, checkout, commit, (cwd) => use({ cwd, checkout }));
}

export async function withOutputCopy<T>(machine: Machine, task: string, name: string, use: Use<T>): Promise<T> {
  const [output, copy] = [machine.outputFolder(task), machine.checkoutFolder('none', name)];
  rmSync(copy, { recursive: true, force: true });
  mkdirSync(copy, { recursive: true });
  try {
    for (const path of outputFiles(output)) cpSync(join(output, path), join(copy, path));
    return await use({ cwd: copy, checkout: copy });
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
