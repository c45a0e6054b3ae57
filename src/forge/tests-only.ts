import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { isTest } from '../task/file-kinds.ts';
import { changedFiles, type Entry } from './changed-files.ts';
import type { ReadyMerge } from './local.ts';
import { openRepository, type Project } from './project.ts';
import { commitTree, nulSeparated } from './project-git.ts';

const MODES: Record<Entry['kind'], string> = {
  file: '100644',
  program: '100755',
  link: '120000',
  repository: '160000',
};

/** A commit of the merge's base with the test files that the merge changes, and nothing else of it. */
export async function baseWithTests(
  project: Project,
  { base, tree }: ReadyMerge,
): Promise<{ commit: string; tests: string[] }> {
  const { git, subfolder } = await openRepository(project);
  const changed = await changedFiles({ git, from: base, to: tree });
  const tests = changed.filter(({ path }) => isTest(posix.relative(`/${subfolder}`, `/${path}`)));
  if (tests.length === 0) return { commit: base, tests: [] };
  const entries = tests.map(({ path, before, after }) =>
    after ? `${MODES[after.kind]} ${after.object}\t${path}` : `0 ${before?.object}\t${path}`,
  );
  const folder = await mkdtemp(join(tmpdir(), 'crewtab-tests-'));
  try {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await git.run(['read-tree', '--no-sparse-checkout', base], { env });
    await git.run(['update-index', '-z', '--replace', '--index-info'], { env, input: nulSeparated(entries) });
    const author = { name: 'crewtab', email: 'crewtab@localhost' };
    const commit = await commitTree(git, await git.run(['write-tree'], { env }), [base], author, 'Add the tests alone');
    return { commit, tests: tests.map(({ path }) => path) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
