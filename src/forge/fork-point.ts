// Where a branch that someone else made left the project's. Only the reflogs know of a commit that was reset away since.
import type { Repository } from './project.ts';
import { type Git, isAncestor } from './project-git.ts';

export interface Move {
  commit: string;
  /** In seconds. */
  at: number;
  why: string;
}

/** Where a branch has been, oldest first. */
export async function movesOf(git: Git, name: string): Promise<Move[]> {
  const args = ['log', '-g', '-2000', '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
  const { stdout } = await git.attempt([...args, `refs/heads/${name}`, '--']);
  const entries = [...stdout.matchAll(/^(\w+) \S+\{(\d+)\} (.*)$/gm)].reverse();
  return entries.map(([, commit = '', at, why = '']) => ({ commit, at: Number(at), why }));
}

async function firstWith<Item>(items: Item[], holds: (item: Item) => Promise<boolean>): Promise<Item | null> {
  for (const item of items) if (await holds(item)) return item;
  return null;
}

/** A commit is the project's if its branch has it now, or had it before the branch `name` did. Empty if none is. */
export async function forkPoint({ git, tip, branch }: Repository, name: string, commit: string): Promise<string> {
  const [project, own] = await Promise.all([movesOf(git, branch), movesOf(git, name)]);
  // `git branch NAME; git reset HEAD~` is how a person moves work that was committed on the wrong branch.
  const wasMoved = own.length === 1 && own[0]?.why.startsWith('branch:');
  // Times are in seconds, so a merge of this branch is known by its name too.
  let held = wasMoved ? [] : project.filter(({ why }) => !why.includes(`${name}:`));
  for (;;) {
    const { stdout } = await git.attempt(['merge-base', '--all', commit, tip, ...held.map((move) => move.commit)]);
    const bases = stdout.split('\n').filter(Boolean);
    // A branch that has merged the project's in since has both bases, and only this one keeps the commit out.
    const dropped = await firstWith(bases, async (base) => !(await isAncestor(git, base, tip)));
    if (dropped === null) return bases[0] ?? '';
    const taken = await firstWith(own, (move) => isAncestor(git, dropped, move.commit));
    const earlier = held.filter(({ at }) => at <= (taken?.at ?? 0));
    if (earlier.length === held.length) return dropped;
    held = earlier;
  }
}
