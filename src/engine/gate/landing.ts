// Lands one commit for each task, in one move of the branch, and completes the tasks.
import * as z from 'zod/mini';
import { land, tidyAfterLanding } from '../../forge/land.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { isAncestor } from '../../forge/project-git.ts';
import type { Draft } from '../../forge/sign.ts';
import { readNote, writeNote } from '../../store/local/notes.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { checkedNote, headsNote, landingNote, offeredNote, pushedNote } from '../../store/local/task-notes.ts';
import { openProject } from '../../store/read/projects.ts';
import type { View } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { clearAway } from '../session/clear-away.ts';
import { forgetOldTrees } from './checked-trees.ts';
import { seal } from './customs.ts';
import { finish, type Merged } from './decide.ts';
import type { Round } from './pass.ts';

const landingSchema = z.object({
  work: z.string(),
  candidate: z.string(),
  onto: z.optional(z.string()),
  /** For a batch's leader: the tasks that it took along. */
  followers: z._default(z.array(z.string()), []),
});

export interface Arrival {
  id: string;
  /** The submitted commit. */
  work: string;
  draft: Draft;
}

/** The commit that a pass which was killed has landed, whatever was made of those lines since. */
export async function landedBefore(root: string, project: Project, id: string, work: string): Promise<Merged | null> {
  const note = readNote(root, landingNote(id), landingSchema);
  if (note?.work !== work) return null;
  const { candidate, onto } = note;
  const repository = await openRepository(project);
  if (!(await isAncestor(repository.git, candidate, repository.tip))) return null;
  await tidyAfterLanding(repository);
  return { project, commit: candidate, onto };
}

/** The last one's tree is the one that passed. If the branch cannot be moved just now, it says why. */
export async function landAll(
  tx: Transaction,
  project: Project,
  base: string,
  arrivals: Arrival[],
  now: number,
): Promise<Round | { waiting: string }> {
  const merges = new Map<string, Merged>();
  let tip = base;
  for (const [at, { id, work, draft }] of arrivals.entries()) {
    const { commit } = await seal(tx.team, project, { ...draft, parents: [tip] });
    const followers = at === 0 ? arrivals.slice(1).map((each) => each.id) : [];
    writeNote(tx.team.root, landingNote(id), { work, candidate: commit, onto: tip, followers });
    merges.set(id, { project, commit, onto: tip });
    tip = commit;
  }
  const landing = await land(project, base, tip);
  if (landing.kind === 'moved') return 'again';
  if (landing.kind === 'waiting') return { waiting: landing.reason };
  for (const [id, merged] of merges) await finish(tx, id, merged, now);
  return 'over';
}

/** After the next sessions have started, since nothing waits for this. */
export async function tidyAfterMerge({ team, board }: View, session: SessionOf<'gate'>): Promise<void> {
  const { root } = team;
  if (session.project === null || board.statusOf(session.task) !== 'completed') return;
  const project = await openProject(team, session.project);
  const followers = readNote(root, landingNote(session.task), landingSchema)?.followers ?? [];
  for (const id of [session.task, ...followers.filter((each) => board.statusOf(each) === 'completed')]) {
    const task = board.byId.get(id);
    const landed = readNote(root, landingNote(id), landingSchema)?.work;
    const isLanded = landed && (await landedBefore(root, project, id, landed)) !== null;
    if (task) await clearAway(root, project, task, Date.now(), isLanded ? landed : null);
    for (const note of [checkedNote, landingNote, pushedNote, headsNote, offeredNote]) writeNote(root, note(id), null);
  }
  forgetOldTrees(root, project);
}
