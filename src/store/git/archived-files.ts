// An archived task's logs, checkpoint and review are in git's history alone. A table names the blob of each, and not
// its commit, so that it holds through a merge, a rebase or a move of the team.
import { randomUUID } from 'node:crypto';
import { git } from '../../os/git.ts';
import { taskNumber } from '../../task/task.ts';
import type { Draft } from '../files/draft.ts';
import { ARCHIVED_FILES, checkpointPath, feedbackPath } from '../files/layout.ts';
import { locateRepository, ownRepository } from './repository.ts';

export interface ArchivedFile {
  /** Where it was. */
  path: string;
  blob: string;
}

const TASKS_TO_A_TABLE: number = 500;
const ROW = /^\| *`([^`\n]+)` *\| *([0-9a-f]{40,64}) *\|.*\n?/gm;
const HEAD: string = '# Files of archived tasks\n\nTo read one: `git show BLOB`\n\n| file | blob |\n| --- | --- |\n';

/** Stands for a file whose commit this clone lacks. */
export const NOT_IN_CLONE: string = "(Archived, and not in this clone's history. Try: git fetch --unshallow)\n";

/** The task whose log, checkpoint or review this is. */
export function taskOfFile(path: string): string | null {
  const found =
    /^(?:workspace\/(TASK-\d+)-(?:progress|review)\.md|logs\/[\w-]+\/[\w.-]+?Z-(TASK-\d+)-[\w-]+\.log)$/.exec(path);
  return found?.[1] ?? found?.[2] ?? null;
}

function tableOf(id: string): string {
  const first = taskNumber(id) - ((taskNumber(id) - 1) % TASKS_TO_A_TABLE);
  return `${ARCHIVED_FILES}/${first}-${first + TASKS_TO_A_TABLE - 1}.md`;
}

/** Two clones may both have listed a file. */
function rowsIn(files: Draft, table: string): ArchivedFile[] {
  const rows = [...(files.peek(table) ?? '').matchAll(ROW)].map(([, path = '', blob = '']) => ({ path, blob }));
  return [...new Map(rows.map((row) => [`${row.path} ${row.blob}`, row])).values()];
}

/** Of two versions of one path, the later is the last. */
export function archivedFilesOf(files: Draft, id: string): ArchivedFile[] {
  return rowsIn(files, tableOf(id)).filter(({ path }) => taskOfFile(path) === id);
}

/** A table at a time, from the highest task down. */
export function* allArchivedFiles(files: Draft): Generator<ArchivedFile[]> {
  const names = files.list(ARCHIVED_FILES).filter((name) => /^\d+-\d+\.md$/.test(name));
  for (const name of names.sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10)))
    yield rowsIn(files, `${ARCHIVED_FILES}/${name}`);
}

/** By blob, as a checkout would write each. One that this clone lacks is left out. */
export async function readArchivedFiles(root: string, wanted: ArchivedFile[]): Promise<Map<string, string>> {
  if (wanted.length === 0) return new Map();
  const { prefix } = ownRepository(root) ?? (await locateRepository(root));
  // With a path after it, git's word on a missing blob could not be told from a file's text.
  const blobs = wanted.map(({ blob }) => `${blob}\n`).join('');
  const found = new Set((await git(root, ['cat-file', '--batch-check=%(objectname)'], { input: blobs })).split('\n'));
  const input = wanted.flatMap(({ blob, path }) => (found.has(blob) ? `${blob} ${prefix}${path}\n` : [])).join('');
  const mark = randomUUID();
  const output = await git(root, ['cat-file', '--filters', `--batch=${mark}%(objectname)`], { input });
  const entries = `\n${output}`.split(`\n${mark}`).slice(1);
  return new Map(entries.map((entry) => [entry.slice(0, entry.indexOf('\n')), entry.slice(entry.indexOf('\n') + 1)]));
}

/** A task's checkpoint or review, in the tree or out of it. */
export async function readTaskFile(files: Draft, id: string, pathOf: (id: string) => string): Promise<string | null> {
  const present = files.read(pathOf(id));
  if (present !== null) return present;
  const file = archivedFilesOf(files, id).findLast(({ path }) => path === pathOf(id));
  return file === undefined ? null : ((await readArchivedFiles(files.root, [file])).get(file.blob) ?? NOT_IN_CLONE);
}

/** Deletes files that are committed as they stand, and lists them. */
export function archiveFiles(files: Draft, committed: ArchivedFile[]): void {
  const added = new Map<string, string>();
  for (const { path, blob } of committed) {
    const table = tableOf(taskOfFile(path) ?? '');
    added.set(table, `${added.get(table) ?? ''}| \`${path}\` | ${blob} |\n`);
  }
  for (const [table, rows] of added) files.write(table, `${(files.read(table) ?? HEAD).trimEnd()}\n${rows}`);
  for (const { path } of committed) files.write(path, null);
}

/** For a task that is open again: its sessions read its checkpoint and review, and add to them. */
export async function restoreFiles(files: Draft, id: string): Promise<void> {
  const own = archivedFilesOf(files, id);
  const wanted = [checkpointPath(id), feedbackPath(id)].flatMap(
    (path) => own.findLast((file) => file.path === path && files.read(path) === null) ?? [],
  );
  const texts = await readArchivedFiles(files.root, wanted);
  for (const { path, blob } of wanted) {
    const text = texts.get(blob);
    if (text === undefined) continue;
    files.write(path, text);
    const without = (row: string, file: string, its: string): string => (file === path && its === blob ? '' : row);
    files.write(tableOf(id), (files.read(tableOf(id)) ?? '').replace(ROW, without));
  }
}
