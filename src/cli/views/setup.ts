import { shellWord } from '../../os/shell-word.ts';
import type { Schedule } from '../../setup/crontab.ts';
import type { Diagnosis } from '../../setup/doctor/doctor.ts';
import type { NewTeam } from '../../setup/init.ts';
import { describeProblem } from '../../task/problem.ts';
import { columns, indented } from '../terminal.ts';

export function newTeamPage({ root, repository, agents, roles, written, kept, problems }: NewTeam): string {
  const agent = agents.includes('pax') ? 'pax' : agents[0];
  const steps = columns([
    [`crewtab add ${agent} "Your first task"`, `or type it into queues/${agent}/TASK_QUEUE.md`],
    ['crewtab doctor', 'says what is missing, and how to mend it'],
    ['crewtab run --until-idle', 'does the work now, which spends money'],
    ['crewtab crontab --install', 'keeps the team working from then on'],
  ]);
  const parts = [
    written.length > 0
      ? `Laid out a team in ${root}, and committed ${written.length} files${repository === root ? '' : ` to ${repository}`}.`
      : `The team in ${root} has all of its files.`,
    `Agents: ${agents.join(', ')}. Their roles are in ${roles}/.`,
    ...(kept.length > 0 ? [`Yours, and left as they are: ${kept.join(', ')}`] : []),
    ...problems.map((problem) => `\n${describeProblem(problem)}`),
    '\nNext:',
    `  cd ${shellWord(root)}`,
    '  Name your code under `projects` in crewtab.yaml (`path: .` if it is in this folder).',
    indented(steps),
  ];
  return parts.join('\n');
}

export function schedulePage({ action, changed, block, beats }: Schedule): string {
  if (action === 'print') return block?.trimEnd() ?? '';
  if (action === 'uninstall') {
    return changed
      ? "Removed the team's heartbeats. Sessions that are running go on, and start what is ready: crewtab pause ends that."
      : 'The team is not in your crontab.';
  }
  const table = indented(columns(beats.map(({ agent, cron }) => [cron, agent])));
  return `${changed ? 'Installed' : 'Already installed'}:\n${table}\nCheck it with: crewtab doctor`;
}

const MARKS = { ok: 'ok', note: 'note', fault: 'FAULT' };

export function diagnosisPage({ findings }: Diagnosis): string {
  const rows = findings.flatMap(({ level, area, detail, mend }) => {
    const [first = '', ...rest] = [detail, ...(mend ? [`→ ${mend.replaceAll('\n', '\n  ')}`] : [])]
      .join('\n')
      .split('\n');
    return [[MARKS[level], area, first], ...rest.map((line) => ['', '', line])];
  });
  const faults = findings.filter(({ level }) => level === 'fault').length;
  return `${columns(rows)}\n\n${faults === 0 ? 'No faults.' : `${faults} to mend.`}`;
}
