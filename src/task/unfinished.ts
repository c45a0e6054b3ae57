// No task completes without its work. `done` and the gate both ask here.
import * as z from 'zod/mini';

export const looseSchema = z.object({
  /** Files that the author made and git ignores. */
  ignored: z.array(z.string()),
  /** Submodules with edits, or with commits that only the checkout has. A repository that is none ends in a slash. */
  submodules: z.array(z.string()),
  /** The stash and the branches with other commits, in the author's clone. */
  shelved: z.array(z.string()),
  /** The files that stand for conflicts which the author has yet to decide. */
  undecided: z.array(z.string()),
  /** Whether anything else would be merged. */
  hasWork: z.boolean(),
});
export type Loose = z.infer<typeof looseSchema>;

export interface Unfinished {
  headline: string;
  detail: string;
}

const KEEP_IGNORED: string = 'To keep one, `git add -f` it, move it, or take it out of .gitignore.';
const KEEP_SHELVED: string = 'Only the files in the folder are merged. Bring that work back into them, or delete it.';

const isTaskBranch = (name: string): boolean => name.startsWith('crewtab/');

function about(what: string, paths: string[], help: string): Unfinished | null {
  if (paths.length === 0) return null;
  return { headline: `${what}: ${paths.slice(0, 5).join(', ')}`, detail: [help, ...paths.slice(5, 200)].join('\n') };
}

/** Why the work cannot be submitted as it is. */
export function unfinished({ ignored, submodules, shelved, undecided, hasWork }: Loose): Unfinished | null {
  return (
    about(
      'It leaves conflicts undecided',
      undecided,
      'Leave the path beside each as it should be, and delete these.',
    ) ??
    about(
      'Its changes inside a submodule would be left behind',
      submodules.filter((path) => !path.endsWith('/')),
      "A submodule is another project. Undo them, and request a task for that project's repository.",
    ) ??
    about(
      'It holds a clone or a worktree that is no submodule',
      submodules.filter((path) => path.endsWith('/')),
      'Delete it. If its files belong in the project, delete only its `.git`.',
    ) ??
    about('It changes no file, and has work elsewhere in git', hasWork ? [] : shelved, KEEP_SHELVED) ??
    about("Its files lack commits of the task's own branch", shelved.filter(isTaskBranch), KEEP_SHELVED) ??
    about('All that it made is ignored by git', hasWork ? [] : ignored, `${KEEP_IGNORED} Delete what is not work.`)
  );
}

/** What lies beside other work. Only its author knows whether it is a build's leavings, or a try that was given up. */
export function leftBehind({ ignored, shelved }: Pick<Loose, 'ignored' | 'shelved'>): string[] {
  const found = [
    about('git ignores these, so they will be left behind', ignored, KEEP_IGNORED),
    about('This will be left behind', shelved, KEEP_SHELVED),
  ];
  return found.flatMap((each) => (each ? `${each.headline}. ${each.detail}`.split('\n') : []));
}

/** Without a project. Each of `files` has its reason. */
export function uncommittable(files: string[]): Unfinished | null {
  return about('Some of its output cannot be committed', files, 'Mend, rename or delete each of them.');
}
