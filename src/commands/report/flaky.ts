import { readFlakes } from '../../store/history/flakes.ts';

/** A check that failed and then passed, on the same tree. */
export interface Flaky {
  project: string;
  command: string;
  /** One for each time, newest first. The output of the failure is in the task's review file. */
  tasks: string[];
}

/** The worst first. */
export async function flakyChecks(root: string, from: number): Promise<Flaky[]> {
  const checks = new Map<string, Flaky>();
  for (const { project, command, task } of await readFlakes(root, from)) {
    const key = `${project}\0${command}`;
    checks.set(key, { project, command, tasks: [...(checks.get(key)?.tasks ?? []), task] });
  }
  return [...checks.values()].sort((a, b) => b.tasks.length - a.tasks.length);
}
