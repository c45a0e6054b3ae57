// Keeps a project's branch level with its upstream. It uses the network, so it is never called under the team's lock.
import { branchName, type Project } from '../../forge/project.ts';
import { follow, push, upstreamOf } from '../../forge/upstream.ts';
import { routeFrom } from '../../os/git-route.ts';
import { shellWord } from '../../os/shell-word.ts';
import { readStanding, type Standing, updateStanding } from '../../store/local/upstream-notes.ts';
import { fetchProject } from '../../store/read/projects.ts';
import { ownerEnvironment, type Team, teamRedactor } from '../../store/read/team.ts';
import { oneLine } from '../../task/notices.ts';

/**
 * Fast-forwards the branch, and pushes it if a merge is still to go out. Returns why the branch is still behind, if it
 * is. Any other trouble holds up no work, and becomes an alert.
 */
export async function keepLevel({ root, settings }: Team, project: Project): Promise<string | null> {
  const { name } = project;
  if (project.github) {
    // Each session fetches for itself, so this is only to see a failure end.
    if (readStanding(root, name).trouble) await fetchProject(root, project).catch(() => {});
    return null;
  }
  const record = (changes: Partial<Standing>): null => {
    updateStanding(root, name, changes);
    return null;
  };
  const trouble = (kind: string, text: string, verb: string): null => {
    const action = `git -C ${shellWord(project.path)} ${verb}`;
    return record({ trouble: { key: `${kind} (${name})`, text: oneLine(teamRedactor(root)(text), 500), action } });
  };
  const branch = `${branchName(project)} of ${name}`;
  const owesPush = readStanding(root, name).owesPush && settings.projects[name]?.push === true;
  const upstream = await upstreamOf(project);
  if (upstream === null) {
    if (!owesPush) return record({ owesPush, trouble: null });
    return trouble('unpushed', `${branch} has no upstream to push to`, `push -u origin ${shellWord(project.branch)}`);
  }
  const route = routeFrom(root, ownerEnvironment(root));
  const following = await follow(project, upstream, route);
  switch (following.kind) {
    case 'held':
      return `${branch} is behind ${upstream.name}. ${following.reason}`;
    case 'unreachable':
      return trouble('unfetched', `${branch} cannot be fetched from ${upstream.name}: ${following.reason}`, 'fetch');
    case 'diverged':
      return trouble(
        'diverged',
        `${branch} and ${upstream.name} have diverged. Work goes on without the commits of ${upstream.name}, and nothing is pushed`,
        'pull --rebase',
      );
    case 'level': {
      const refusal = owesPush ? await push(project, upstream, route) : null;
      if (refusal === null) return record({ trouble: null, ...(owesPush && { owesPush: false }) });
      return trouble('unpushed', `${branch} could not be pushed to ${upstream.name}: ${refusal}`, 'push');
    }
  }
}
