import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../../os/git.ts';
import type { Problem } from '../../task/problem.ts';
import { editablePathspecs, queueAgent, STATUS } from '../files/layout.ts';
import { textAt } from '../git/repository.ts';
import { secretInEdit } from './secrets.ts';
import type { View } from './view.ts';

/** The hand edits that stay out of git because they hold a secret. A queue's is among its own problems. */
export async function withheldProblems({ team: { root, settings }, files }: View): Promise<Problem[]> {
  const paths = ['--', ...editablePathspecs(settings), `:(literal)${STATUS}`];
  // Neither refreshes the index, so no lock is taken from a commit.
  const listed = await Promise.all([
    tryGit(root, ['diff-index', '--name-only', '--relative', '-z', 'HEAD', ...paths]),
    tryGit(root, ['ls-files', '--others', '--exclude-standard', '-z', ...paths]),
  ]);
  const problems: Problem[] = [];
  for (const path of new Set(listed.flatMap(({ stdout }) => stdout.split('\0')))) {
    if (queueAgent(path) !== null || !lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile()) continue;
    const reason = await secretInEdit(root, (await textAt(root, 'HEAD', path)) ?? '', files.read(path) ?? '');
    if (reason === null) continue;
    const message = `this file is not committed, because ${reason}`;
    problems.push({ path, line: 1, column: 1, message, help: [], severity: 'error' });
  }
  return problems;
}
