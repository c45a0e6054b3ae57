// Puts a task's change on another commit, with no checkout. Only what differs from the change's base comes along.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../task/problem.ts';
import type { Repository } from './project.ts';
import { commitTree, type Git, nulSeparated } from './project-git.ts';
import type { Change } from './task-branch.ts';

/** Where no markers can show a conflict, the task's side lies in a file with this ending until its author decides. */
export const UNDECIDED: string = '.crewtab-conflict';

interface Entry {
  mode: string;
  object: string;
}

interface Sides {
  path: string;
  base?: Entry;
  project?: Entry;
  task?: Entry;
}

export interface Conflict {
  path: string;
  kind: 'lines' | 'whole-file' | 'submodule' | 'project-deleted' | 'task-deleted' | 'moved';
}

const STAGES: Record<string, 'base' | 'project' | 'task'> = { 1: 'base', 2: 'project', 3: 'task' };
const GITLINK: string = '160000';
/** git's name for a file that lost its place to a folder, or to a file of another type. */
const DISPLACED: RegExp = /~[0-9a-f]{40,64}$/;

/** Files in conflict are in the tree as git leaves them. */
export async function mergeChange(git: Git, onto: string, change: Change): Promise<{ tree: string; sides: Sides[] }> {
  if (onto === change.base) return { tree: change.tree, sides: [] };
  const [nobody, fixed] = [{ name: 'crewtab', email: '' }, { about: [onto, change.base, change.commit] }];
  // git before 2.40 cannot be told the merge base, so the other side is given that one parent.
  const standIn = await commitTree(git, `${onto}^{tree}`, [change.base], nobody, 'Stand-in', fixed);
  const flags = ['--write-tree', '-z', '--no-messages'];
  const { code, stdout, stderr } = await git.attempt(['merge-tree', ...flags, standIn, change.commit], fixed);
  const [tree, ...entries] = stdout.split('\0').filter(Boolean);
  if (code > 1 || tree === undefined || (code === 1 && entries.length === 0)) {
    throw new Refusal(`git cannot merge ${change.commit}`, stderr.trim().split('\n'));
  }
  const sides = new Map<string, Sides>();
  for (const entry of entries) {
    const [, mode = '', object = '', stage = '', path = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    sides.set(path, { ...sides.get(path), path, [STAGES[stage] ?? 'base']: { mode, object } });
  }
  return { tree, sides: [...sides.values()] };
}

export function conflictedPaths(sides: Sides[]): string[] {
  return [...new Set(sides.map(({ path }) => path.replace(DISPLACED, '')))];
}

async function kindOf(git: Git, tree: string, { path, base, project, task }: Sides): Promise<Conflict['kind']> {
  if (DISPLACED.test(path) || (!base && !(project && task))) return 'moved';
  if (!project || !task) return project ? 'task-deleted' : 'project-deleted';
  if (project.mode === GITLINK || task.mode === GITLINK) return 'submodule';
  const merged = await git.run(['rev-parse', `${tree}:${path}`]);
  return merged === project.object || merged === task.object ? 'whole-file' : 'lines';
}

/** Index entries that give the project's side its place, and put the task's beside it. */
async function sideBySide(git: Git, { path, project, task }: Sides): Promise<string[]> {
  const note = async (text: string): Promise<Entry> => ({
    mode: '100644',
    object: await git.run(['hash-object', '-w', '--stdin'], { input: `${text}\n` }),
  });
  const isDisplaced = DISPLACED.test(path);
  const kept = isDisplaced ? undefined : project;
  const other = isDisplaced ? (task ?? project) : task;
  const beside =
    other === undefined
      ? await note('The task had deleted or moved this file.')
      : other.mode === GITLINK
        ? await note(`The task had this submodule at ${other.object}.`)
        : other;
  return [
    kept ? `${kept.mode} ${kept.object}\t${path}` : `0 ${'0'.repeat(beside.object.length)}\t${path}`,
    `${beside.mode} ${beside.object}\t${path.replace(DISPLACED, '')}${UNDECIDED}`,
  ];
}

/** The tree in which the author goes on. Each conflict is in its files, so none can be lost or passed over. */
export async function rebasedTree(
  { git, common }: Repository,
  onto: string,
  change: Change,
): Promise<{ tree: string; conflicts: Conflict[] }> {
  const { tree, sides } = await mergeChange(git, onto, change);
  const conflicts: Conflict[] = [];
  const entries: string[] = [];
  for (const each of sides.filter(({ project, task }) => project || task)) {
    const kind = await kindOf(git, tree, each);
    conflicts.push({ path: each.path.replace(DISPLACED, ''), kind });
    if (kind !== 'lines') entries.push(...(await sideBySide(git, each)));
  }
  if (entries.length === 0) return { tree, conflicts };
  const env = { GIT_INDEX_FILE: join(common, `crewtab-index-${crypto.randomUUID()}`) };
  try {
    await git.run(['-c', 'core.sparseCheckout=false', 'read-tree', tree], { env });
    await git.run(['update-index', '-z', '--index-info'], { env, input: nulSeparated(entries) });
    return { tree: await git.run(['write-tree'], { env }), conflicts };
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
