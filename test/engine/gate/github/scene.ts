import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { startGitHub, TOKEN } from '../../../support/github.ts';
import { git } from '../../../support/scratch.ts';
import { commitIn, gateTeam } from '../scenes.ts';

export async function onGitHub(github, options) {
  const hub = await startGitHub();
  const project = { github: { ...hub.settings, ...github }, checks: ['env > "$HOME/check-env"'] };
  const team = gateTeam({ project, files: { '.env': `GITHUB_TOKEN=${TOKEN}\n` }, ...options });
  git(team.site, 'push', hub.bare, 'main');
  git(team.site, 'remote', 'add', 'origin', `${hub.url}/site.git`);
  git(team.site, 'config', 'credential.helper', 'store');
  const pushAsPerson = (branch: string, files, more = (_clone: string) => {}) => {
    const clone = join(team.out, 'clone');
    rmSync(clone, { recursive: true, force: true });
    git(
      team.out,
      'clone',
      '-c',
      'user.name=Person',
      '-c',
      'user.email=person@example.com',
      '-b',
      branch,
      hub.bare,
      clone,
    );
    commitIn(clone, files);
    more(clone);
    git(clone, 'push', '--force');
  };
  return { hub, team, pushAsPerson };
}

export const green = ['lint', 'types'].map((name) => ({ name, conclusion: 'success' }));
