// Sends a task's work to the hub: before each report that depends on it, every few minutes, and at the end.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changedFiles } from '../../forge/changed-files.ts';
import { leakingFiles } from '../../forge/leaks.ts';
import { openRepository, type Project } from '../../forge/project.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { LARGEST_FILE } from '../../task/work-limits.ts';
import { keepAdded } from '../checkout/added-submodules.ts';
import { previewSave } from '../checkout/save.ts';
import { looseEnds } from '../checkout/unfinished.ts';
import type { Machine, SavedWork, WorkJob } from '../job.ts';
import { outputFiles } from '../output-folder.ts';
import { addedIn, offerAdded } from './carry-added.ts';
import { offerFiles } from './carry-files.ts';
import { offerLarge, packOf } from './carry-git.ts';
import { DELIVER, type Delivery } from './methods.ts';
import type { Hub } from './mirror.ts';
import type { OwnSecrets } from './own-secrets.ts';

/** With no `saved`, the files as they are now. False if they did not arrive, of which the hub is then told. */
export type Deliver = (saved?: SavedWork | null) => Promise<boolean>;

function refuseLeaks(paths: string[]): void {
  if (paths.length > 0) throw new Refusal(`A secret of the worker's is in ${paths.join(', ')}. Take it out`);
}

export function deliverer({ peer, parcels }: Hub, job: WorkJob, machine: Machine, secrets: OwnSecrets): Deliver {
  let arrived: string[] = [];
  let last: Promise<boolean> = Promise.resolve(true);

  function files(): Delivery {
    const folder = machine.outputFolder(job.task);
    const paths = outputFiles(folder);
    const leaks = (path: string): boolean => {
      const content = lstatSync(join(folder, path)).size <= LARGEST_FILE ? readFileSync(join(folder, path)) : '';
      return secrets.values.some((value) => path.includes(value) || content.includes(value));
    };
    refuseLeaks(paths.filter(leaks));
    return { kind: 'files', files: offerFiles(parcels, folder, paths) };
  }

  async function commit(project: Project, saved: SavedWork | null): Promise<Delivery> {
    const dir = machine.checkoutFolder(project.name, job.task);
    const repository = await openRepository(project);
    const { git, common } = repository;
    const [change, loose] = await Promise.all([
      saved ?? previewSave(repository, dir, job.saving),
      looseEnds(project, dir),
    ]);
    if (change === null || loose === null) throw new Refusal('The checkout is gone');
    const { base, commit } = change;
    const trees = { git, from: base, to: commit };
    const changed = await changedFiles(trees);
    refuseLeaks(await leakingFiles(trees, changed, secrets.values));
    // A submodule with commits of the agent's own is no part of the work, and was not searched for secrets.
    const published = changed.filter(({ path }) => !loose.submodules.includes(path));
    for (const added of addedIn(published)) await keepAdded(dir, added.path, added.commit);
    return {
      kind: 'commit',
      commit,
      pack: parcels.offer(() => packOf(common, [commit], [base, ...arrived])),
      large: (await offerLarge(parcels, common, [[base, commit]])) ?? [],
      added: offerAdded(parcels, dir, published),
      ...secrets.hideIn({ loose, checkpoint: saved?.checkpoint ?? null }),
    };
  }

  async function deliver(saved: SavedWork | null): Promise<boolean> {
    try {
      const delivery = job.project === null ? files() : await commit(job.project, saved);
      await peer.ask(DELIVER, delivery);
      if (delivery.kind === 'commit') arrived = [delivery.commit];
      return true;
    } catch (error) {
      peer.tell(DELIVER, { kind: 'failed', reason: secrets.hideIn(messageOf(error)) });
      return false;
    }
  }

  return (saved = null) => {
    last = last.then(() => deliver(saved));
    return last;
  };
}
