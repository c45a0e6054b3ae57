import { syncDelay } from '../../store/sync/sync.ts';
import { type Finding, fault, fromProbe, type Patient } from './finding.ts';

export async function checkGitHubAccess({ team, cronEnv }: Patient): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, { github, branch }] of Object.entries(team.settings.projects)) {
    if (!github) continue;
    const { checkGitHub } = await import('../../forge/github/check.ts');
    const probes = await checkGitHub(cronEnv.GITHUB_TOKEN, github, branch);
    findings.push(...probes.map((probe) => fromProbe({ ...probe, detail: `${name}: ${probe.detail}` })));
  }
  return findings;
}

export async function checkSync({ team }: Patient): Promise<Finding[]> {
  const delay = syncDelay(team.root);
  return delay === null
    ? []
    : [fault(delay, 'Run crewtab sync. Under cron, git must reach the remote with no prompt and no ssh agent.')];
}
