// The demo's folder: a small project, and a team that has nothing to do yet.

import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { allowedEnvironment } from '../../job/environment.ts';
import { runnerFor } from '../../job/runners/runner-for.ts';
import { git } from '../../os/git.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { layOutTeam } from '../../store/write/lay-out-team.ts';
import { Refusal } from '../../task/problem.ts';
import type { Settings } from '../../team/settings.ts';
import { TEAM_FORMAT } from '../../team/settings.ts';
import { packageRoot, starterFiles } from '../starter-team.ts';

export const CAPS = { usd_per_session: 1, usd_per_day: 5 };
/** In the environment of every process that the demo starts, with the demo's folder as its value. */
export const DEMO_MARK: string = 'CREWTAB_DEMO';

export interface Cast {
  /** Null: the agents are scripts. */
  runner: 'claude-code' | null;
  auth: Settings['auth'];
}

export interface Stage {
  folder: string;
  team: string;
  project: string;
  env: Record<string, string>;
}

/** The user's own identity, signing and hooks have no part in the demo. */
const GIT_CONFIG = `[user]
\tname = You
\temail = you@example.com
[commit]
\tgpgSign = false
[core]
\thooksPath = /dev/null
\tautocrlf = false
`;

async function makeRepository(path: string): Promise<void> {
  mkdirSync(path, { recursive: true });
  await git(path, ['init', '--initial-branch=main']);
  appendFileSync(join(path, '.git/config'), GIT_CONFIG);
}

function settingsFor({ runner, auth }: Cast, script: string[]): string {
  return stringify({
    format: TEAM_FORMAT,
    agents: ['morgan', 'riley', 'sage', 'kai'],
    runner: runner ?? { command: script },
    // The scripts are crewtab's own, and must play on a machine with only Node and git.
    sandbox: runner ? 'auto' : 'off',
    auth,
    models: runner ? { heartbeat: 'haiku', work: 'sonnet' } : { heartbeat: 'script', work: 'script' },
    limits: {
      ...CAPS,
      session_time: runner ? '10m' : '1m',
      sessions_per_task: 5,
      retry_delay: '0s',
      free_disk_mb: 0,
      free_memory_mb: 0,
    },
    projects: { blog: { path: '../blog', checks: ['node --test test/*.test.js'] } },
    review: { reviewer: 'riley', tier1: ['docs/**'], tier3: ['infra/**'] },
  });
}

/** Only the allow-list, so no Slack token and no session of the caller's reaches the demo's team. */
async function environmentFor({ runner, auth }: Cast, node: string): Promise<Record<string, string>> {
  const ownerEnv = { ...process.env, PATH: [dirname(node), process.env.PATH ?? '/usr/bin:/bin'].join(delimiter) };
  if (runner === null) return allowedEnvironment(ownerEnv, []);
  const failed = (await runnerFor(runner).check({ root: tmpdir(), auth, ownerEnv })).find(({ ok }) => !ok);
  if (failed === undefined) return runnerFor(runner).environment({ auth, ownerEnv, passEnv: [] });
  throw new Refusal(failed.detail, [
    'It needs Claude Code, signed in. Or set ANTHROPIC_API_KEY and add --auth api-key.',
    'Without --runner, the demo needs neither.',
  ]);
}

/** The scripts wait for `beatMs` between their steps. */
export async function setStage({ argv }: Runtime, cast: Cast, beatMs: number): Promise<Stage> {
  const [node, bin] = argv;
  const source = join(packageRoot(bin), 'demo');
  const env = await environmentFor(cast, node);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-demo-')));
  const [team, project] = [join(folder, 'team'), join(folder, 'blog')];

  await makeRepository(project);
  cpSync(join(source, 'blog'), project, { recursive: true });
  // A copy from a read-only install is read-only too.
  execFileSync('chmod', ['-R', 'u+w', project]);
  await git(project, ['add', '--all', '--force']);
  await git(project, ['commit', '--message', 'Start the blog']);

  await makeRepository(team);
  const files = Object.entries(starterFiles(bin, settingsFor(cast, [node, join(source, 'agent.js'), `${beatMs}`])));
  // The `command` runner cannot restrict tools, so its roles may declare none.
  const forCast = (text: string): string => (cast.runner ? text : text.replace(/^tools:.*\n/m, ''));
  await layOutTeam(team, Object.fromEntries(files.map(([path, text]) => [path, forCast(text)])), argv);
  return { folder, team, project, env: { ...env, [DEMO_MARK]: folder } };
}
