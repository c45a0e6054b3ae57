// The setups that are kept. Each is made in a checkout of the project's branch that no agent has seen, and no job can write it.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { Project } from '../../forge/project.ts';
import { listFolder, readText, writeAtomically } from '../../os/files.ts';
import { removeFolder } from '../../os/folders.ts';
import { DAY } from '../../task/time.ts';
import type { SandboxChoice } from '../../team/values.ts';
import { homeOf } from '../bounds.ts';
import { isReallyAt } from '../checkout/find-work.ts';
import { removeCheckout } from '../checkout/remove.ts';
import { withCommit } from '../checkout/throwaway.ts';
import type { Allowance, Machine, Running } from '../job.ts';
import { withShell } from '../project-commands.ts';
import { listFiles, madeSince } from './made-files.ts';
import { holdersOf } from './own-path.ts';

/** A version range, or a tool that was upgraded, is met within this time. */
const LIFETIME: number = DAY;
const KEPT: number = 3;
const MAKING: string = 'setup-';
/** In HOME. Nothing that was installed needs them. */
const DOWNLOADS: string[] = ['.npm', '.cache/pip', '.cache/uv', '.cache/yarn', '.cache/pnpm', '.bun/install/cache'];

const stockSchema = z.object({
  /** Of the folder that it was made in. No other text has it. */
  name: z.string(),
  at: z.number(),
  /** What is under `files`, from a checkout's top, and what holds `name`. Null if it cannot be copied. */
  contents: z.nullable(z.object({ made: z.array(z.string()), holders: z.array(z.string()) })),
});
export type Stock = z.infer<typeof stockSchema>;

export const stockFolder = (machine: Machine, { name }: Project, key: string = ''): string =>
  join(machine.checkoutFolder(name, '.setups'), key);

export function readStock(folder: string): Stock | null {
  try {
    const stock = stockSchema.parse(JSON.parse(readText(join(folder, 'stock.json')) ?? ''));
    return Math.abs(Date.now() - stock.at) < LIFETIME ? stock : null;
  } catch {
    return null;
  }
}

/** With what a killed job has left. Each is renamed first, so whoever is copying it can tell. */
async function makeRoom(machine: Machine, project: Project): Promise<void> {
  const all = stockFolder(machine, project);
  const age = (key: string): number => readStock(join(all, key))?.at ?? 0;
  const keys = listFolder(all).sort((a, b) => age(b) - age(a));
  for (const key of keys.filter((each, at) => at >= KEPT - 1 || age(each) === 0)) await removeCheckout(join(all, key));
  for (const name of listFolder(dirname(all)).filter((each) => each.startsWith(MAKING)))
    await removeFolder(join(dirname(all), name));
}

export interface Recipe extends Allowance {
  project: Project;
  /** The tip of its branch. */
  commit: string;
  commands: string[];
  sandbox: SandboxChoice;
}

/** Only one job at a time may call it for a project. Null if the setup failed. */
export async function makeStock(recipe: Recipe, around: Running, folder: string): Promise<Stock | null> {
  const { machine, supervisor } = around;
  const { project, commands } = recipe;
  const name = MAKING + randomBytes(8).toString('hex');
  await makeRoom(machine, project);
  supervisor.onEvent({ type: 'setup', commands });
  return withCommit(machine, recipe, name, async ({ cwd, checkout }) => {
    const before = listFiles(checkout);
    const result = await withShell(recipe, around, { cwd, checkout, project }, (shell) => shell.run(commands));
    if (!result.ok) return null;
    const made = madeSince(checkout, before);
    const [kept, home] = [join(folder, 'kept'), homeOf(checkout)];
    mkdirSync(kept, { recursive: true });
    for (const path of made ?? []) {
      mkdirSync(dirname(join(kept, 'files', path)), { recursive: true });
      renameSync(join(checkout, path), join(kept, 'files', path));
    }
    for (const path of DOWNLOADS.filter((each) => isReallyAt(home, each))) await removeFolder(join(home, path));
    if (existsSync(home)) renameSync(home, join(kept, 'home'));
    const holders = made && (await holdersOf(kept, name));
    const stock = { name, at: Date.now(), contents: made && holders && { made, holders } };
    if (stock.contents === null) await removeFolder(kept);
    writeAtomically(join(folder, 'stock.json'), JSON.stringify(stock));
    return stock;
  });
}
