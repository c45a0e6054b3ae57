import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { BIN, makeTeam } from '../support/team.ts';

const QUEUE = `## TASK-1: $(touch "$HOME/ran") and \`touch ~/ran\`

## TASK-2: Second

- **Status**: blocked

## TASK-3: Third

- **Status**: completed
`;

test('bash completes commands, options, agents and task IDs, and runs nothing from a title', async () => {
  const team = makeTeam({ files: { 'queues/sage/TASK_QUEUE.md': QUEUE } });
  writeFiles(team.out, { 'bin/crewtab': `#!/bin/sh\nexec node '${BIN}' "$@"\n` });
  const script = `${await team.ok('completion', 'bash')}
    COMP_WORDS=(crewtab "$@"); COMP_CWORD=$#; _crewtab; echo "\${COMPREPLY[*]}"`;
  const env = { ...team.env, PATH: `${join(team.out, 'bin')}:${team.env.PATH}` };
  const offered = (words, cwd = team.root) =>
    execFileSync('bash', ['-c', script, 'bash', ...words], { cwd, env, encoding: 'utf8' }).trim();
  expect(offered(['stat'])).toBe('status stats');
  expect(offered(['status', '--w'])).toBe('--watch');
  expect(offered(['list', '--agent', '=', 's'])).toBe('sage');
  expect(offered(['show', 'task'])).toBe('TASK-1 TASK-2 TASK-3');
  expect(offered(['unblock', ''])).toBe('TASK-2');
  expect(offered(['add', 'kai', 'show', '--depends-on', ''])).toBe('TASK-1 TASK-2');
  expect(offered(['-C', team.root, 'assign', 'TASK-1', 'k'], team.out)).toBe('kai');
  expect(offered(['show', ''], team.out)).toBe('');
  expect(existsSync(join(team.env.HOME, 'ran'))).toBe(false);
  expect(await team.ok('__complete', 'list', '--status=b')).toBe('--status=blocked\n');
});
