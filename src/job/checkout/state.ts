// What crewtab knows of a task's checkout. It lies beside the checkout, where the agent cannot write.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readText, writeAtomically } from '../../os/files.ts';
import { trackerFolder } from './tracker.ts';

const paths = z.array(z.string());

const change = z.object({ base: z.string(), commit: z.string(), tree: z.string() });

const stateSchema = z.object({
  workId: z.nullable(z.string()),
  /** False while crewtab or setup writes the files. They then hold no work that the branch lacks. */
  ready: z.boolean(),
  /** The work in the files, when they were last checked out or saved. */
  saved: change,
  /** What the branch has been given since, while the agent was at work. */
  soFar: z.optional(change),
  /** The project's tip when the checkout was last opened. */
  openedOn: z.string(),
  submodules: z.array(z.object({ path: z.string(), commit: z.string() })),
  config: z.record(z.string(), z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
  inputs: z.string(),
  /** The content of each file that differed from the work before the agent began. */
  made: z.record(z.string(), z.string()),
  /** The ignored files and folders that setup made, and when it ended. */
  madeIgnored: paths,
  setUpAt: z.number(),
  /** The files that were then in those folders. */
  madeInside: paths,
  /** Copies, links and installed packages, which are not work whatever is done to them. */
  neverWork: paths,
  /** What the agent made and no commit holds. It is never cleared away. */
  left: z.object({ ignored: paths, submodules: paths }),
  openedAt: z.number(),
  index: z.string(),
});

export type State = z.infer<typeof stateSchema>;
export type LeftBehind = State['left'];

const stateFile = (dir: string): string => join(trackerFolder(dir), 'state.json');

export function readState(dir: string): State | null {
  try {
    return stateSchema.parse(JSON.parse(readText(stateFile(dir)) ?? ''));
  } catch {
    return null;
  }
}

export function writeState(dir: string, state: State): void {
  writeAtomically(stateFile(dir), JSON.stringify(state), { durable: true });
}

export function firstState(workId: string | null, saved: State['saved']): State {
  return {
    ...{ workId, saved, ready: false, submodules: [], config: {}, inputs: '', openedAt: 0, index: '' },
    openedOn: saved.base,
    ...{ made: {}, madeIgnored: [], madeInside: [], setUpAt: 0, neverWork: [], left: { ignored: [], submodules: [] } },
  };
}
