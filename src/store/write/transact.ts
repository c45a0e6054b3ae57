import { join } from 'node:path';
import { waitForLock } from '../../os/lock.ts';
import { Refusal } from '../../task/problem.ts';
import { MINUTE } from '../../task/time.ts';
import { Draft } from '../files/draft.ts';
import { editablePathspecs, queuePath, RUN, SETTINGS } from '../files/layout.ts';
import { undoUnfinishedAdvance } from '../git/advance.ts';
import { EditedMeanwhile } from '../git/commit.ts';
import { recoverWrite } from '../git/journal.ts';
import {
  locateRepository,
  ownRepository,
  type Repository,
  requireHomeBranch,
  uncommittedPaths,
} from '../git/repository.ts';
import { ignoreLocalFiles } from '../local/notes.ts';
import { queueAgents } from '../read/board.ts';
import { keepUpWithProjectSecrets } from '../read/project-secrets.ts';
import { openTeam, projectFolders } from '../read/team.ts';
import { readView } from '../read/view.ts';
import { commitHandEdits } from './hand-edits.ts';
import { Transaction } from './transaction.ts';

async function open(repository: Repository): Promise<Transaction> {
  await recoverWrite(repository);
  await requireHomeBranch(repository);
  await undoUnfinishedAdvance(repository);
  const files = new Draft(repository.root);
  const team = await openTeam(files);
  await keepUpWithProjectSecrets(team.root, projectFolders(team));
  // git looks for hand edits while the queues are parsed. They are read first, so that it sees every save that we do.
  for (const agent of queueAgents(team, files)) files.read(queuePath(agent));
  const [dirty, view] = await Promise.all([
    uncommittedPaths(repository, editablePathspecs(team.settings)),
    readView(team, files),
  ]);
  if (team.settings.format !== undefined && dirty.includes(SETTINGS))
    await (await import('../migrate/typed-format.ts')).refuseTypedFormat(files);
  const transaction = new Transaction(view, repository);
  await commitHandEdits(transaction, dirty);
  return transaction;
}

async function begin(repository: Repository): Promise<Transaction> {
  const first = await open(repository);
  if (first.team.settings.format !== undefined) return first;
  if (!(await (await import('./migrate-team.ts')).migrateTeam(first))) return first;
  const migrated = await open(repository);
  migrated.made.unshift(...first.made);
  return migrated;
}

/**
 * Lock, read, decide, commit. `decide` must not wait on a model, a check or the network, and runs again from the
 * start if a person saves a file under it.
 */
export async function transact<T>(root: string, decide: (transaction: Transaction) => Promise<T>): Promise<T> {
  ignoreLocalFiles(root);
  const repository = ownRepository(root) ?? (await locateRepository(root));
  const lock = await waitForLock(join(root, RUN, 'team.lock'), 5 * MINUTE);
  if (lock === null)
    throw new Refusal("Another crewtab command has held the team's lock for 5 minutes", ['Try again later.']);
  try {
    for (let tries = 1; ; tries++) {
      try {
        const transaction = await begin(repository);
        const result = await decide(transaction);
        transaction.queues.saveCaches();
        return result;
      } catch (error) {
        if (!(error instanceof EditedMeanwhile)) throw error;
        if (tries === 10)
          throw new Refusal(`${error.message} keeps changing`, ['Try again when it is saved.'], 'conflict');
      }
    }
  } finally {
    lock.release();
  }
}
