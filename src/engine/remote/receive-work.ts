// Takes in a task's work as its worker delivers it, so that the hub never lacks more than the last few minutes.
import { join } from 'node:path';
import { openRepository, type Project } from '../../forge/project.ts';
import { type Change, commitChange, readBranch } from '../../forge/task-branch.ts';
import { addToBranch, saveCheckout } from '../../job/checkout/save.ts';
import type { WorkJob } from '../../job/job.ts';
import { outputFiles } from '../../job/output-folder.ts';
import { takeAdded } from '../../job/worker/carry-added.ts';
import { takeFiles } from '../../job/worker/carry-files.ts';
import { takeLarge, takePack } from '../../job/worker/carry-git.ts';
import type { Delivery } from '../../job/worker/methods.ts';
import type { Parcels } from '../../job/worker/parcels.ts';
import { outputFolder } from '../../store/files/layout.ts';
import { type Delivered, writeDelivered } from '../../store/local/worker-notes.ts';
import { checkoutFolder } from '../../store/read/task-work.ts';
import { Refusal } from '../../task/problem.ts';

export interface Receiver {
  /** The commit that the worker starts from. Null if the task has no branch yet. */
  given: string | null;
  receive(parcels: Parcels, delivery: Delivery): Promise<void>;
}

export async function openReceiver(root: string, session: string, job: WorkJob): Promise<Receiver> {
  const { task, project, saving } = job;
  const folder = join(root, outputFolder(task));
  let paths = project === null ? outputFiles(folder) : [];
  let [before, given]: [Change | null, string | null] = [null, null];
  let delivered: Delivered = { session, fault: null, saved: null, loose: null };
  const note = (changes: Partial<Delivered>): void => {
    delivered = { ...delivered, ...changes };
    writeDelivered(root, task, delivered);
  };

  if (project !== null) {
    // An earlier session may have run on this machine.
    await saveCheckout(project, checkoutFolder(root, project.name, task), saving);
    const repository = await openRepository(project);
    before = (await readBranch(repository, saving.branch, true)).change;
    // As one commit on its base, since only this repository knows the base of a branch that a person made.
    given = before && (await commitChange(repository.git, saving, before.base, before.tree)).commit;
  }
  note({});

  async function takeCommit(to: Project, parcels: Parcels, delivery: Delivery & { kind: 'commit' }): Promise<void> {
    const { commit, loose, checkpoint } = delivery;
    const repository = await openRepository(to);
    const { git, common } = repository;
    await takePack(common, ['unpack-objects', '--strict', '-q'], parcels.read(delivery.pack));
    await takeLarge(parcels, common, delivery.large);
    await takeAdded(parcels, checkoutFolder(root, to.name, task), delivery.added);
    const [tree = '', base, ...more] = (await git.run(['rev-parse', `${commit}^{tree}`, `${commit}^@`])).split('\n');
    if (base === undefined || more.length > 0) throw new Refusal('The work is not one commit on its base');
    const saved = before?.base === base && before.tree === tree ? before : { base, commit, tree };
    const branch = await readBranch(repository, saving.branch, true);
    const change = await addToBranch(repository, saving, branch, before ?? { base, commit: base, tree: '' }, saved);
    before = saved;
    const { ignored, submodules, shelved } = loose;
    note({ fault: null, loose, saved: { ...change, left: { ignored, submodules, shelved }, checkpoint } });
  }

  return {
    given,
    async receive(parcels, delivery): Promise<void> {
      if (delivery.kind === 'failed') note({ fault: delivery.reason });
      else if (delivery.kind === 'commit' && project !== null) await takeCommit(project, parcels, delivery);
      else if (delivery.kind === 'files' && project === null) {
        await takeFiles(parcels, folder, delivery.files, paths);
        paths = delivery.files.map(({ path }) => path);
        note({ fault: null });
      }
    },
  };
}
