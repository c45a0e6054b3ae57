import { list } from '../../commands/board/list.ts';
import { logs } from '../../commands/board/logs.ts';
import { show } from '../../commands/board/show.ts';
import { stats } from '../../commands/board/stats.ts';
import { status } from '../../commands/board/status.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { completion } from '../completion.ts';
import { statsPage } from '../views/stats.ts';
import { statusPage } from '../views/status.ts';
import { noTasks, taskPage, taskTable } from '../views/task.ts';

export const BOARD: CliCommand[] = [
  cliCommand(status, {
    watchable: true,
    examples: ['status', 'status --watch', 'status --json'],
    text: (team, _, screen) => statusPage(team, Date.now(), screen),
    failed: ({ unreadable }) => unreadable,
  }),
  cliCommand(list, {
    examples: ['list', 'list --agent sage --status blocked', 'list --all --json', 'list --at "8h ago"'],
    text: (tasks, input) => {
      if (tasks.length === 0) return noTasks(input);
      return taskTable(tasks)
        .split('\n')
        .map((line) => [line]);
    },
  }),
  cliCommand(show, { positional: ['id'], examples: ['show TASK-35'], text: taskPage }),
  cliCommand(logs, {
    positional: ['of'],
    examples: ['logs TASK-35', 'logs sage --follow'],
    text: (found) => found.map(({ path, text }) => `==> ${path}\n${text.trimEnd()}`).join('\n\n') || 'No logs yet.',
  }),
  cliCommand(stats, {
    examples: ['stats', 'stats --since 24h', 'stats --agent sage --since 12w --by week'],
    text: (figures, _, screen) => statsPage(figures, screen),
  }),
  cliCommand(completion, {
    positional: ['shell'],
    teamless: true,
    examples: [
      'completion bash >> ~/.bashrc',
      'completion zsh >> ~/.zshrc',
      'completion fish > ~/.config/fish/completions/crewtab.fish',
    ],
    text: (script) => script,
  }),
];
