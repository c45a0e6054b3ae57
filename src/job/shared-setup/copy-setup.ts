// Gives a checkout a copy of the setup that was made on the project's branch, where its inputs are the same.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { openRepository } from '../../forge/project.ts';
import { listFolder } from '../../os/files.ts';
import { findProgram } from '../../os/find-program.ts';
import { realPath, removeFolder } from '../../os/folders.ts';
import { messageOf } from '../../task/problem.ts';
import type { SandboxChoice } from '../../team/values.ts';
import { homeOf, type Site } from '../bounds.ts';
import { copyStamps } from '../checkout/copy-in.ts';
import { copyableSetup, copyInputs } from '../checkout/setup-inputs.ts';
import { trackerFolder } from '../checkout/tracker.ts';
import { allowedEnvironment } from '../environment.ts';
import type { Allowance, Running } from '../job.ts';
import { isSandboxed } from '../sandbox/sandbox.ts';
import { takeTurn } from '../sandbox/slot.ts';
import { repoint } from './own-path.ts';
import { makeStock, type Recipe, readStock, type Stock, stockFolder } from './stock.ts';

/** What was installed may be built for one version of these. */
const RUNTIMES: string[] = ['node', 'python3', 'ruby'];

function keyOf(recipe: Recipe, inputs: string[], { machine: { ownerEnv } }: Running): string {
  const { project, commands, passEnv, sandbox } = recipe;
  const env = allowedEnvironment(ownerEnv, passEnv);
  const tools = RUNTIMES.flatMap((name) => findProgram(name, env) ?? []).map(realPath);
  const parts = [
    ...[project.path, commands, inputs, copyStamps(project), passEnv.map((name) => [name, env[name]])],
    ...[tools.map((path) => [path, lstatSync(path).mtimeMs]), isSandboxed(sandbox, { ownerEnv, warn: () => {} })],
  ];
  return createHash('sha1').update(JSON.stringify(parts)).digest('hex');
}

/** Whoever comes while it is being made waits for it, which is no slower than making another. */
async function stockFor(recipe: Recipe, around: Running, folder: string): Promise<Stock | null> {
  const ready = readStock(folder);
  if (ready !== null) return ready;
  const turn = await takeTurn(around.machine.locks, `${recipe.project.name}/setup`, around.supervisor.signal);
  if (turn === null) return null;
  return Promise.resolve(readStock(folder) ?? makeStock(recipe, around, folder)).finally(turn.release);
}

/** Copies, never links, so that nothing a job does reaches another. False if the checkout was left as it was. */
async function copyInto(checkout: string, folder: string, { name, contents }: Stock): Promise<boolean> {
  const top = realPath(checkout);
  // The task's own files may be in the way, or be links that lead out of the checkout.
  const isFree = (path: string): boolean =>
    realPath(dirname(join(top, path))) === dirname(join(top, path)) &&
    lstatSync(dirname(join(top, path)), { throwIfNoEntry: false })?.isDirectory() === true &&
    !lstatSync(join(top, path), { throwIfNoEntry: false });
  if (!contents?.made.every(isFree)) return false;
  const copy = join(trackerFolder(checkout), 'copy');
  await removeFolder(copy);
  try {
    // It keeps hard links within the copy, and shares blocks where the file system can.
    await promisify(execFile)('cp', [process.platform === 'darwin' ? '-ac' : '-a', join(folder, 'kept'), copy]);
    if (readStock(folder)?.name !== name) return false;
    for (const path of contents.holders) repoint(join(copy, path), name, basename(checkout));
    const home = homeOf(checkout);
    for (const entry of listFolder(join(copy, 'home'))) {
      mkdirSync(home, { recursive: true });
      await removeFolder(join(home, entry));
      renameSync(join(copy, 'home', entry), join(home, entry));
    }
    for (const path of contents.made) renameSync(join(copy, 'files', path), join(checkout, path));
    return true;
  } finally {
    await removeFolder(copy);
  }
}

/** Returns those of `setup` that are still to be run: all of them, if no copy will do. */
export async function copySetup(
  { passEnv, timeoutMs, sandbox }: Allowance & { sandbox: SandboxChoice },
  around: Running,
  { project, checkout, commit }: Site,
  setup: string[],
): Promise<string[]> {
  const commands = project ? copyableSetup(project) : [];
  const begins = commands.length > 0 && commands.every((command, at) => setup[at] === command);
  if (!project || !checkout || !commit || !begins) return setup;
  try {
    const repository = await openRepository(project);
    const { tip } = repository;
    const [own, reviewed] = await Promise.all([commit, tip].map((each) => copyInputs(project, repository, each)));
    if (!reviewed || own?.join('\0') !== reviewed.join('\0')) return setup;
    const recipe = { project, commit: tip, commands, passEnv, timeoutMs, sandbox };
    const folder = stockFolder(around.machine, project, keyOf(recipe, reviewed, around));
    const stock = await stockFor(recipe, around, folder);
    return stock && (await copyInto(checkout, folder, stock)) ? setup.slice(commands.length) : setup;
  } catch (error) {
    around.supervisor.onEvent({ type: 'warning', text: `The setup could not be copied: ${messageOf(error)}` });
    return setup;
  }
}
