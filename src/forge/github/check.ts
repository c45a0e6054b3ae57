import * as z from 'zod/mini';
import { tryGit } from '../../os/git.ts';
import { fail, type Probe, pass } from '../../os/probe.ts';
import type { Variables } from '../../os/redact.ts';
import { messageOf } from '../../task/problem.ts';
import { connect, GitHubError, NEW_TOKEN } from './api.ts';
import { checkRemote } from './check-remote.ts';
import { readCi } from './ci.ts';
import { methodFault, readRules, SIGN } from './protection.ts';
import type { Remote } from './remote.ts';

const flag = z.optional(z.boolean());
const repository = z.object({
  archived: flag,
  has_issues: flag,
  permissions: z.optional(z.object({ push: flag })),
  allow_merge_commit: flag,
  allow_squash_merge: flag,
  allow_rebase_merge: flag,
});
const ALLOWED_BY = { merge: 'allow_merge_commit', squash: 'allow_squash_merge', rebase: 'allow_rebase_merge' } as const;

/** For `doctor`: the token, the repository, its branch, its CI and git's way there. Changes nothing. */
export async function checkGitHub(remote: Remote, cronEnv: Variables): Promise<Probe[]> {
  const { github, access, path } = remote;
  const { repo, merge_method: method, base: branch } = github;
  let tip: string | null = null;
  const findings: Probe[] = [];
  const fault = (detail: string, mend: string): number => findings.push(fail(detail, mend));
  let sought = `the repository ${repo}`;
  try {
    const hub = connect(github, access);
    const found = await hub.call('GET', '', repository);
    findings.push(pass(`The token can see ${repo}`));
    if (found.archived) fault(`${repo} is archived`, 'Unarchive it in its settings.');
    if (found.permissions?.push === false) fault(`The token cannot write to ${repo}`, NEW_TOKEN);
    if (found[ALLOWED_BY[method]] === false) {
      fault(`${repo} does not allow the method "${method}"`, 'Set github.merge_method to one that it allows.');
    }
    if (github.issues && found.has_issues === false)
      fault(`${repo} has no issues`, 'Turn them on, or remove github.issues.');
    sought = `the branch ${branch}`;
    const head = z.object({ commit: z.object({ sha: z.string() }) });
    const { commit } = await hub.call('GET', '/branches/{branch}', head, { branch });
    tip = commit.sha;
    const rules = await readRules(hub, branch);
    const forbidden = methodFault(rules, branch, method);
    if (forbidden) fault(...forbidden);
    if (rules.requiresSignatures) {
      const requires = `${branch} requires signed commits`;
      const signs = (await tryGit(path, ['config', '--type=bool', 'commit.gpgSign'])).stdout.trim() === 'true';
      if (!signs) fault(`${requires}, and git signs none here`, SIGN);
      if (method === 'rebase')
        fault(`${requires}, and GitHub signs none that it rebases`, 'Set github.merge_method to squash.');
    }
    sought = 'the results of CI';
    const { jobs } = await readCi(hub, tip, github.ignore_jobs);
    findings.push(pass(`CI jobs on ${branch}: ${jobs.length}`));
  } catch (error) {
    const status = error instanceof GitHubError ? error.status : 401;
    const [cause = ''] = messageOf(error).split('\n');
    if (status === 404)
      fault(`The token cannot see ${sought}`, "Correct it in crewtab.yaml, or widen the token's access.");
    else
      fault(
        cause,
        status === 401 || status === 403 ? NEW_TOKEN : 'Check the network and github.api_url, or try later.',
      );
  }
  return [...findings, await checkRemote(remote, cronEnv, tip)];
}
