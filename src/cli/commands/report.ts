import { diff } from '../../commands/board/diff.ts';
import { report } from '../../commands/report/report.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { reportPage } from '../views/report.ts';

export const REPORT: CliCommand[] = [
  cliCommand(report, {
    examples: ['report', 'report --since 3d'],
    text: (found, _, screen) => reportPage(found, Date.now(), screen),
    failed: ({ unreadable }) => unreadable,
  }),
  cliCommand(diff, {
    positional: ['id'],
    examples: ['diff TASK-35'],
    text: ({ patch, merged, files }) =>
      patch.replace(/\n$/, '') ||
      files.map((file) => `${file} (not committed yet)`).join('\n') ||
      (merged ? `It was merged as ${merged}, which the project no longer has.` : 'No changes.'),
  }),
];
