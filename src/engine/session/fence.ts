// The checks run an author's code before anyone has read it. Unfenced, a test could do what its author's sandbox forbids.
import { existsSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { openRepository, type Project } from '../../forge/project.ts';
import { findProgram } from '../../job/runners/find-program.ts';
import { SANDBOX_MEND, sandboxFault, signIns } from '../../job/runners/sandbox.ts';
import { confinement } from '../../os/confine.ts';
import { RUN, TRANSCRIPTS } from '../../store/files/layout.ts';
import type { Team } from '../../store/read/team.ts';
import { ownerEnvironment } from '../../store/read/team.ts';
import { Refusal } from '../../task/problem.ts';
import { projectEnvironment } from './project-commands.ts';

/** From the home folder: where package managers keep what `setup` downloads. */
const CACHES = [
  ...['.npm', '.cache', 'Library/Caches', '.local/share/pnpm/store', 'Library/pnpm/store', '.yarn/berry'],
  ...['.bun/install/cache', '.cargo/registry', '.cargo/git', 'go/pkg', '.m2/repository', '.gradle', '.nuget/packages'],
];
const RUNNER_HOMES = ['.claude', '.codex'];

/** What the checks run under. Nothing if the author has a free shell anyway. */
export async function fenceFor(team: Team, author: string, project: Project, checkout: string): Promise<string[]> {
  const { root, settings, roles } = team;
  const env = projectEnvironment(team);
  const runner = roles.get(author)?.runner ?? settings.runner;
  if (settings.sandbox === 'off' || typeof runner !== 'string') return [];
  const fault = sandboxFault(runner, env);
  if (fault !== null && settings.sandbox === 'required') {
    throw new Refusal(`The checks need the sandbox, but ${fault}.`, [SANDBOX_MEND]);
  }
  if (fault !== null) return [];
  const home = homedir();
  if (existsSync(home)) for (const cache of CACHES.slice(0, 2)) mkdirSync(join(home, cache), { recursive: true });
  const { common, top } = await openRepository(project);
  const caches = CACHES.map((path) => join(home, path));
  const hidden = [
    ...['.env', RUN, TRANSCRIPTS].map((path) => join(root, path)),
    ...signIns({ ...ownerEnvironment(root), HOME: home }),
    ...RUNNER_HOMES.map((path) => join(home, path)),
  ];
  return confinement(
    [
      ['write', ['/tmp', tmpdir(), ...caches]],
      ['read', [root, top, common]],
      ['write', [checkout]],
      ['none', hidden],
    ],
    findProgram('bwrap', env) ?? 'bwrap',
  );
}
