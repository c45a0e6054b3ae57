import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { branchName, openRepository, type Project } from '../../forge/project.ts';
import type { Machine } from '../job.ts';
import { outputFiles } from '../output-folder.ts';
import { checkOut, refsOf } from './check-out.ts';
import { writeCloneFolder } from './clone-folder.ts';
import { copyIn } from './copy-in.ts';
import { removeCheckout } from './remove.ts';
import { openTracker, trackerFolder } from './tracker.ts';

type Use<T> = (copy: { cwd: string; checkout: string; commit?: string }) => Promise<T>;

/** A clone at `commit`, for as long as `use` runs. Whatever is in its folder, before or after, is thrown away. */
export async function withCommit<T>(
  machine: Machine,
  { project, commit: named }: { project: Project; commit: string },
  name: string,
  use: Use<T>,
): Promise<T> {
  const checkout = machine.checkoutFolder(project.name, name);
  const [repository] = await Promise.all([openRepository(project), removeCheckout(checkout)]);
  const { git, tip, subfolder } = repository;
  try {
    const tracker = openTracker(checkout, trackerFolder(checkout), repository);
    const head = /^[0-9a-f]{40,64}$/.test(named) ? named : await git.run(['rev-parse', '--verify', `${named}^0`]);
    const [{ config }, refs] = await Promise.all([checkOut(tracker, repository, head), refsOf(git, 'refs/tags')]);
    await writeCloneFolder(tracker, repository, { head, branches: { [branchName(project)]: tip }, refs, config });
    const cwd = resolve(checkout, subfolder);
    mkdirSync(cwd, { recursive: true });
    copyIn(project, checkout, cwd);
    return await use({ cwd, checkout, commit: head });
  } finally {
    // The result counts for more than the tidying, which the next use repeats.
    await removeCheckout(checkout).catch(() => {});
  }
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
