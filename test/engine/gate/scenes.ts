// Shorthand for the gate's tests. What starts no session runs in this process, to save time.

import { add } from '../../../src/commands/tasks/add.ts';
import { openView } from '../../../src/store/read/view.ts';
import { inProcess } from '../../support/runtime.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { makeTeam, type TeamOptions } from '../../support/team.ts';

export const DONE = 'crewtab done "$CREWTAB_TASK" --summary "tests: passed"';
export const APPROVE = 'crewtab approve "$CREWTAB_TASK"';

/** Shell that does one thing for each task number. */
export const byTask = (steps: Record<string, string>) =>
  `case $CREWTAB_TASK in ${Object.entries(steps)
    .map(([number, step]) => `TASK-${number}) ${step};;`)
    .join('\n')} esac`;

/** Shell that is true the first time only. */
export const first = (name: string) => `mkdir "$OUT/${name}" 2>/dev/null`;

export function commitIn(repository: string, files: Record<string, string>) {
  writeFiles(repository, files);
  git(repository, 'add', '--', ...Object.keys(files));
  git(repository, 'commit', '-m', 'By a person');
}

export function gateTeam(options: TeamOptions = {}) {
  const team = makeTeam({ ...options, settings: { review: { reviewer: 'riley' }, ...options.settings } });
  const as = inProcess(team.root).runAs;
  return {
    ...team,
    as,
    add: (agent: string, title: string, more = {}) => as({ kind: 'owner' }, add, { agent, title, ...more }),
    get: async (number: number) => (await openView(team.root)).board.byId.get(`TASK-${number}`),
    all: async () => (await openView(team.root)).board.tasks,
    /** The manager's heartbeat, and all that follows from it. */
    async beat() {
      await team.ok('heartbeat', 'morgan');
      await team.quiet();
    },
    /** `work sage 1` for each session. */
    sessionsRun: () =>
      team
        .calls()
        .filter((call) => !call.startsWith('triage'))
        .map((call) => call.replace(/TASK-(\d+).*/, '$1')),
    retype: (path: string, from: string | RegExp, to: string) =>
      team.write({ [path]: team.read(path).replace(from, to) }),
    head: () => team.git('rev-parse', 'HEAD'),
    onMain: (repository = team.site) => git(repository, 'ls-tree', '-r', '--name-only', 'main').split('\n'),
    needs: async () => (await team.json('status')).needsYou.map(({ kind }) => kind),
  };
}
