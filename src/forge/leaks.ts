// Keeps known secrets off a project's branch: out of its files and their names, and out of the commits that are pushed.
import { Refusal } from '../task/problem.ts';
import type { ChangedFile, TwoTrees } from './changed-files.ts';
import { type Author, openRepository, type Project } from './project.ts';
import { commitTree, type Git } from './project-git.ts';

/** More paths than this might overflow a command line, so then whole trees are searched. */
const MOST_PATHS: number = 500;

/** Each match as `COMMIT:PATH`. The secrets go by standard input, because other users can read a command line. */
async function search(git: Git, secrets: string[], commits: string[], paths: string[]): Promise<string[]> {
  if (secrets.length === 0) return [];
  const within = paths.length > MOST_PATHS ? [] : paths;
  const args = ['grep', '-l', '-z', '-F', '--no-color', '-f', '-', ...commits, '--', ...within];
  const { code, stdout, stderr } = await git.attempt(args, { input: `${secrets.join('\n')}\n` });
  if (code > 1) throw new Refusal('git cannot search the work for secrets', stderr.trim().split('\n'));
  return stdout.split('\0').filter(Boolean);
}

const singleLines = (secrets: string[]): string[] => secrets.filter((secret) => !/[\r\n]/.test(secret));

/** Where `commits` hold a secret in one of `paths`, and which of `texts` do. A value that `base` holds is no secret. */
async function findLeaks(
  git: Git,
  base: string,
  { commits, paths, texts }: { commits: string[]; paths: string[]; texts: string[] },
  secrets: string[],
): Promise<string[]> {
  const find = async (values: string[]): Promise<string[]> => [
    ...(paths.length > 0 ? await search(git, singleLines(values), commits, paths) : []).map((hit) =>
      hit.slice(hit.indexOf(':') + 1),
    ),
    ...texts.filter((text) => values.some((value) => text.includes(value))),
  ];
  if ((await find(secrets)).length === 0) return [];
  const unknown: string[] = [];
  for (const secret of singleLines(secrets)) {
    if ((await search(git, [secret], [base], [])).length === 0) unknown.push(secret);
  }
  return [...new Set(await find(unknown))];
}

/** The changed files with a secret in their content, their name or, for a link, their target. */
export async function leakingFiles(
  { git, from, to }: TwoTrees,
  files: ChangedFile[],
  secrets: string[],
): Promise<string[]> {
  if (secrets.length === 0) return [];
  const paths = files.filter(({ after }) => after !== null).map(({ path }) => path);
  const texts = files.filter(({ before }) => before === null).map(({ path }) => path);
  const leaking = await findLeaks(git, from, { commits: [to], paths, texts }, secrets);
  for (const { path, after } of files) {
    if (after?.kind !== 'link') continue;
    const target = await git.run(['cat-file', 'blob', after.object]);
    if (secrets.some((secret) => target.includes(secret))) leaking.push(path);
  }
  return leaking;
}

export interface Work {
  branch: string;
  commit: string;
  author: Author;
  message: string;
}

/**
 * If one of the work's commits has a secret in a file, a name or its message, the branch becomes one commit with the same
 * files, since an author may have no way to rewrite it. Returns the branch's commit.
 */
export async function scrubHistory(
  project: Project,
  { branch, commit, author, message }: Work,
  secrets: string[],
): Promise<string> {
  const { git, tip } = await openRepository(project);
  const own = secrets.length === 0 ? '' : await git.run(['rev-list', `${tip}..${commit}`]);
  if (own === '') return commit;
  const flags = ['--stdin', '-r', '-z', '-c', '--root', '--no-commit-id', '--no-renames', '--name-only'];
  const paths = [...new Set(await git.list(['diff-tree', ...flags], { input: `${own}\n` }))];
  const texts = [...paths, await git.run(['log', '--format=%an %ae %B', `${tip}..${commit}`])];
  const commits = own.split('\n');
  if ((await findLeaks(git, tip, { commits, paths, texts }, secrets)).length === 0) return commit;
  const fork = (await git.attempt(['merge-base', tip, commit])).stdout.trim();
  const squashed = await commitTree(git, `${commit}^{tree}`, fork === '' ? [] : [fork], author, message);
  await git.run(['update-ref', '-m', 'crewtab: drop a secret', `refs/heads/${branch}`, squashed, commit]);
  return squashed;
}
