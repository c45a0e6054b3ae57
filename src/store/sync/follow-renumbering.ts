// A task that a sync gives another ID takes its files along. Left behind, its plan would pass for another goal's.
import { TASK_FILES } from '../files/layout.ts';
import type { Clash, Commits, MergeIndex } from './merge-files.ts';

/** Moves what the guest wrote for each such task. Returns the clashes that are then left. */
export async function followRenumbering(
  index: MergeIndex,
  commits: Commits,
  prefix: string,
  renumbered: Map<string, string>,
  clashes: Clash[],
): Promise<Clash[]> {
  const left = new Map(clashes.map((clash) => [clash.path, clash]));
  const moved: Clash[] = [];
  for (const [from, to] of renumbered) {
    for (const pathOf of TASK_FILES) {
      const [old, path] = [prefix + pathOf(from), prefix + pathOf(to)];
      const [base, guest] = await Promise.all([index.entryAt(commits.base, old), index.entryAt(commits.guest, old)]);
      if (guest?.blob === base?.blob) continue;
      await index.put(old, await index.entryAt(commits.host, old));
      left.delete(old);
      moved.push({ path, base, guest, host: await index.entryAt(commits.host, path) });
    }
  }
  // Only now, since one task's new ID may be another's old one.
  for (const file of moved) {
    const { path, base, host, guest } = file;
    if (host?.blob === base?.blob || host?.blob === guest?.blob) await index.put(path, guest);
    else left.set(path, file);
  }
  return [...left.values()];
}
