import { NETWORK_VARIABLES, networkOf } from '../../os/network.ts';
import { channelsOf, strayAgents } from '../../team/slack-settings.ts';
import { onlyInShell } from './cron-environment.ts';
import { type Finding, fault, fromProbe, note, type Patient } from './finding.ts';

const TOKEN: string = 'SLACK_BOT_TOKEN';

export async function checkSlackAccess(patient: Patient): Promise<Finding[]> {
  const { slack, agents } = patient.team.settings;
  const token = patient.cronEnv[TOKEN];
  if (slack && token) {
    const { checkSlack } = await import('../../slack/check.ts');
    const channels = channelsOf(slack, agents).map(({ name }) => name);
    const network = networkOf(patient.team.root, patient.cronEnv);
    const findings = await checkSlack({ token, apiUrl: slack.api_url, network }, channels, slack.allow.length > 0);
    return [
      ...findings.map(fromProbe),
      ...(findings.every(({ ok }) => ok) ? [] : onlyInShell(NETWORK_VARIABLES, patient)),
      ...strayAgents(slack, agents).map((name) =>
        fault(`slack.agent_channels has no agent "${name}"`, `Use one of: ${agents.join(', ')}`),
      ),
    ];
  }
  const [stranded] = slack ? onlyInShell([TOKEN], patient) : [];
  if (stranded) return [{ ...stranded, level: 'fault' }];
  const mend = `${slack ? 'Put' : 'Set slack.channel in crewtab.yaml, and put'} ${TOKEN} in .env.`;
  return [note('Slack is not set up, so notices show only in crewtab status', mend)];
}
