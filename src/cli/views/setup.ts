import { shellWord } from '../../os/shell-word.ts';
import type { Schedule } from '../../setup/crontab.ts';
import type { Diagnosis } from '../../setup/doctor/doctor.ts';
import type { FoundProject } from '../../setup/init/find-project.ts';
import type { NewTeam } from '../../setup/init/make-team.ts';
import type { Migrated } from '../../setup/migrate/move-team.ts';
import { describeProblem } from '../../task/problem.ts';
import { columns, indented } from '../terminal.ts';

function choices({ name, branch, managers, setup, checks }: FoundProject): string {
  const rows = [
    ['branch', branch],
    ['package manager', managers.join(', ') || 'none found'],
    ['setup', setup.join(' && ') || 'none'],
    ['checks', checks.join(' && ') || 'none found. Until you name some, work is merged untested'],
  ];
  return `\nChosen for the project ${name}. To change it, edit the team's crewtab.yaml.\n${indented(columns(rows))}`;
}

export function newTeamPage(team: NewTeam): string {
  const { root, repository, codeRepository, project, agents, adopted, added, coder, roles, written, kept } = team;
  const steps = columns([
    [`crewtab add ${coder} "Your first task"`, `or type it into queues/${coder}/TASK_QUEUE.md`],
    ['crewtab doctor', 'says what is missing, and how to mend it'],
    ['crewtab run --until-idle', 'does the work now, which spends money'],
    ['crewtab crontab --install', 'keeps the team working from then on'],
  ]);
  const parts = [
    written.length > 0
      ? `Laid out a team in ${root}, and committed ${written.length} ${written.length === 1 ? 'file' : 'files'}${repository === root ? '' : ` to ${repository}`}.`
      : `The team in ${root} has all of its files.`,
    codeRepository && `crewtab finds it from ${codeRepository}, where no file has changed.`,
    `Agents: ${agents.join(', ')}. Their roles are in ${roles}/.`,
    adopted.length > 0 && `Copied from .claude/agents: ${adopted.join(', ')}.`,
    added.length > 0 && `Added, so that someone writes code and someone reviews it: ${added.join(', ')}.`,
    kept.length > 0 && `Yours, and left as they are: ${kept.join(', ')}`,
    project && choices(project),
    ...team.problems.map((problem) => `\n${describeProblem(problem)}`),
    '\nNext:',
    !codeRepository && `  cd ${shellWord(root)}\n  Name your code under \`projects\` in crewtab.yaml.`,
    indented(steps),
  ];
  return parts.filter(Boolean).join('\n');
}

export function migratedPage({ root, move, waiting }: Migrated): string {
  const format = waiting ?? `The team in ${root} is in format 2.`;
  if (move === null) return format;
  const { from, crontab, uncommitted, watchers } = move;
  const parts = [
    `Moved the team to ${root}, with its history. crewtab still finds it from ${from}.`,
    format,
    crontab && 'Its heartbeats in your crontab have moved with it.',
    uncommitted === null
      ? "Its old files are removed from the code's repository."
      : `The removal of its old files is staged. Commit it yourself, because git said:\n${indented(uncommitted)}`,
    'If there was a .env, both folders have it now: delete from each what only the other needs.',
    watchers.length > 0 && `The watch commands of ${watchers.join(', ')} now run in the new folder: check their paths.`,
    'The new repository has no remote. Give it one for a backup, or for other clones.',
  ];
  return parts.filter(Boolean).join('\n');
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
