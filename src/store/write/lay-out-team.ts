import { appendFileSync, lstatSync, mkdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText, writeAtomically } from '../../os/files.ts';
import { git } from '../../os/git.ts';
import { waitForLock } from '../../os/lock.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { LOCAL, RUN } from '../files/layout.ts';
import { commitFiles } from '../git/commit.ts';
import {
  locateRepository,
  personIdentity,
  type Repository,
  requireHomeBranch,
  uncommittedPaths,
} from '../git/repository.ts';
import { ignoreLocalFiles } from '../local/notes.ts';

export interface LaidOut {
  /** The top of the git repository that holds the team. */
  repository: string;
  /** The paths that were written and committed. */
  written: string[];
  /** Files of the user's that stand where one of ours would. */
  kept: string[];
}

const GITIGNORE: string = '.gitignore';
const IGNORED: string[] = ['.env', `${LOCAL}/`];

/** What to append, in the file's own line endings. */
function missingIgnores(text: string): string {
  const lines = text.split('\n').map((line) => line.trim());
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const missing = IGNORED.filter((entry) => !lines.includes(entry)).map((entry) => entry + newline);
  return (missing.length > 0 && /[^\n]$/.test(text) ? newline : '') + missing.join('');
}

function create(root: string, path: string, text: string, undo: (() => void)[]): void {
  const target = join(root, path);
  const folder = mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text, { flag: 'wx', mode: text.startsWith('#!') ? 0o777 : 0o666 });
  undo.push(() => rmSync(folder ?? target, { recursive: true, force: true }));
}

/** True if the file should be committed: not when that would take along an edit of the user's. */
async function ignoreSecrets(repository: Repository, undo: (() => void)[]): Promise<boolean> {
  const path = join(repository.root, GITIGNORE);
  const before = readText(path);
  const addition = missingIgnores(before ?? '');
  if (addition === '') return false;
  const edited = (await uncommittedPaths(repository, [GITIGNORE])).length > 0;
  if (before === null) create(repository.root, GITIGNORE, addition, undo);
  else {
    const { size } = statSync(path);
    appendFileSync(path, addition);
    undo.push(() => truncateSync(path, size));
  }
  return !edited;
}

async function writeAndCommit(repository: Repository, files: [string, string][]): Promise<string[]> {
  const { root } = repository;
  const undo: (() => void)[] = [];
  try {
    for (const [path, text] of files) create(root, path, text, undo);
    const present = [...files.map(([path]) => path), ...((await ignoreSecrets(repository, undo)) ? [GITIGNORE] : [])];
    if (present.length === 0) return [];
    const author = await personIdentity(root, 'AUTHOR');
    const message = `Lay out the team (${author.name})\n\nActor: owner\n`;
    await commitFiles(repository, { changes: [], present, message, author, timeoutMs: MINUTE });
    return present;
  } catch (error) {
    for (const step of undo.reverse()) step();
    if (error instanceof Refusal) throw error;
    throw new Refusal(`The team could not be laid out in ${root}`, [messageOf(error), 'Mend that, and try again.']);
  }
}

/** Writes those of the files that are not there, in one commit of their own. After a failure none of them is left. */
export async function layOutTeam(root: string, files: Record<string, string>, program: string[]): Promise<LaidOut> {
  const repository = await locateRepository(root);
  ignoreLocalFiles(root);
  const lock = await waitForLock(join(root, RUN, 'team.lock'), MINUTE);
  if (lock === null) throw new Refusal("Another crewtab command holds the team's lock", ['Try again later.']);
  try {
    await requireHomeBranch(repository);
    const stands = (path: string): boolean => lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
    const kept = Object.keys(files).filter((path) => stands(path) && readText(join(root, path)) !== files[path]);
    const written = await writeAndCommit(
      repository,
      Object.entries(files).filter(([path]) => !stands(path)),
    );
    // For scripts/crewtab.sh, in a shell that has no crewtab on its PATH.
    writeAtomically(join(root, LOCAL, 'program'), `${program.join('\n')}\n`);
    return { repository: await git(root, ['rev-parse', '--show-toplevel']), written, kept };
  } finally {
    lock.release();
  }
}
