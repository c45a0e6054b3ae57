// The checks run an author's code before anyone has read it. Unfenced, a test could do what its author's sandbox forbids.

import { existsSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { openRepository, type Project } from '../forge/project.ts';
import { confinement } from '../os/confine.ts';
import { Refusal } from '../task/problem.ts';
import { allowedEnvironment } from './environment.ts';
import type { Author, Machine } from './job.ts';
import { findProgram } from './runners/find-program.ts';
import { runnerFor } from './runners/runner-for.ts';
import { SANDBOX_MEND, sandboxFault, signIns } from './runners/sandbox.ts';

/** From the home folder: where package managers keep what `setup` downloads. */
const CACHES = [
  ...['.npm', '.cache', 'Library/Caches', '.local/share/pnpm/store', 'Library/pnpm/store', '.yarn/berry'],
  ...['.bun/install/cache', '.cargo/registry', '.cargo/git', 'go/pkg', '.m2/repository', '.gradle', '.nuget/packages'],
];
const RUNNER_HOMES = ['.claude', '.codex'];

/** What the checks run under. Nothing if the author has a free shell anyway. */
export async function fenceFor(
  author: Author,
  machine: Machine,
  project: Project,
  checkout: string,
): Promise<string[]> {
  const { sandbox } = runnerFor(author.runner);
  if (author.sandbox === 'off' || sandbox === null) return [];
  const env = allowedEnvironment(machine.shellEnv, []);
  const fault = sandboxFault(sandbox, env);
  if (fault !== null && author.sandbox === 'required') {
    throw new Refusal(`The checks need the sandbox, but ${fault}.`, [SANDBOX_MEND]);
  }
  if (fault !== null) return [];
  const home = homedir();
  if (existsSync(home)) for (const cache of CACHES.slice(0, 2)) mkdirSync(join(home, cache), { recursive: true });
  const { common, top } = await openRepository(project);
  const caches = CACHES.map((path) => join(home, path));
  const hidden = [
    ...machine.hidden,
    ...signIns({ ...machine.ownerEnv, HOME: home }),
    ...RUNNER_HOMES.map((path) => join(home, path)),
  ];
  return confinement(
    [
      ['write', ['/tmp', tmpdir(), ...caches]],
      ['read', [machine.root, top, common]],
      ['write', [checkout]],
      ['none', hidden],
    ],
    findProgram('bwrap', env) ?? 'bwrap',
  );
}
