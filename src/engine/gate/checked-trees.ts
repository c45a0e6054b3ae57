// What a project's checks, and tasks' Verify commands, made of each tree, whichever task or batch led to it.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Project } from '../../forge/project.ts';
import { listFolder } from '../../os/files.ts';
import { hashOf } from '../../store/files/cache.ts';
import { RUN } from '../../store/files/layout.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';

const REMEMBERED: number = 200;

const checkedSchema = z.object({
  /** When the run ended. */
  at: z.number(),
  /** The command that failed, if one did. */
  failed: z.nullable(z.string()),
  output: z.string(),
});
export type CheckedTree = z.infer<typeof checkedSchema>;

const folderOf = ({ name }: Project): string => `trees/${encodeURIComponent(name)}`;
const lastPass = (project: Project): string => `${folderOf(project)}/last-pass`;
const noteOf = (project: Project, tree: string, verify?: string): string =>
  `${folderOf(project)}/${hashOf(JSON.stringify([tree, project.setup, verify ?? project.checks]))}`;

/** Null if today's setup and checks, or else that `verify` command, have not met this tree. */
export function readChecked(root: string, project: Project, tree: string, verify?: string): CheckedTree | null {
  return readNote(root, noteOf(project, tree, verify), checkedSchema);
}

export function noteChecked(root: string, project: Project, tree: string, checked: CheckedTree | null): void {
  writeNote(root, noteOf(project, tree), checked);
  if (checked?.failed === null) writeNote(root, lastPass(project), checked.at);
}

export function noteVerified(
  root: string,
  project: Project,
  tree: string,
  command: string,
  checked: CheckedTree | null,
): void {
  writeNote(root, noteOf(project, tree, command), checked);
}

/** When the checks last showed that they can pass on this machine. */
export function lastPassAt(root: string, project: Project): number {
  return readNote(root, lastPass(project), z.number()) ?? 0;
}

export function forgetOldTrees(root: string, project: Project): void {
  const folder = join(root, RUN, folderOf(project));
  const notes = listFolder(folder)
    .map((name) => join(folder, name))
    .map((path) => ({ path, at: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  for (const { path } of notes.sort((a, b) => b.at - a.at).slice(REMEMBERED)) rmSync(path, { force: true });
}
