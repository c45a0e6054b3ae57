import { accessFrom } from '../../forge/github/access.ts';
import { NETWORK_VARIABLES } from '../../os/network.ts';
import { projectFolder } from '../../store/files/project-folder.ts';
import { syncDelay } from '../../store/sync/sync.ts';
import { onlyInShell } from './cron-environment.ts';
import { type Finding, fault, fromProbe, type Patient } from './finding.ts';

export async function checkGitHubAccess(patient: Patient): Promise<Finding[]> {
  const { team, cronEnv } = patient;
  const findings: Finding[] = [];
  for (const [name, { github, branch, path }] of Object.entries(team.settings.projects)) {
    if (!github) continue;
    const { checkGitHub } = await import('../../forge/github/check.ts');
    const remote = { path: projectFolder(team.root, path), github: { ...github, base: branch } };
    const probes = await checkGitHub({ ...remote, access: accessFrom(team.root, cronEnv) }, cronEnv);
    findings.push(...probes.map((probe) => fromProbe({ ...probe, detail: `${name}: ${probe.detail}` })));
  }
  const isFaulty = findings.some(({ level }) => level === 'fault');
  return [...findings, ...(isFaulty ? onlyInShell(NETWORK_VARIABLES, patient) : [])];
}

export async function checkSync({ team }: Patient): Promise<Finding[]> {
  const delay = syncDelay(team.root);
  return delay === null
    ? []
    : [fault(delay, 'Run crewtab sync. Under cron, git must reach the remote with no prompt and no ssh agent.')];
}
