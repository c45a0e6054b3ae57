import { statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { readText } from '../../os/files.ts';
import { crossCheck } from '../../schedule/cross-check.ts';
import { unreadFollowUps } from '../../schedule/unread-follow-ups.ts';
import { Draft } from '../../store/files/draft.ts';
import { queuePath, SETTINGS } from '../../store/files/layout.ts';
import { loadQueueFormat } from '../../store/files/queue-files.ts';
import { placeOf } from '../../store/history/past-queues.ts';
import { locateTeam } from '../../store/read/team.ts';
import { openView } from '../../store/read/view.ts';
import { withheldProblems } from '../../store/read/withheld.ts';
import { brokenRecords } from '../../store/records/broken-records.ts';
import { type Problem, Refusal } from '../../task/problem.ts';
import { command, perform } from '../command.ts';
import { optional, several, text } from '../inputs.ts';
import { fixTeam } from './lint-fix.ts';

/** A file by itself. It may depend on tasks in other queues, and name any agent. */
async function lintFile(file: string, path: string): Promise<Problem[]> {
  const { parseQueue, pointAtField } = await loadQueueFormat();
  const content = readText(file) ?? '';
  const { tasks, unusable, problems } = parseQueue(content, { path, agent: basename(dirname(file)) });
  const broken = unusable.map((task) => ({ ...task, path }));
  const ofFields = [...crossCheck(tasks, broken, () => null, null).problems, ...unreadFollowUps(tasks, null)];
  return [...problems, ...ofFields.map((it) => pointAtField(it, content))];
}

async function lintTeam(root: string): Promise<Problem[]> {
  const files = new Draft(root);
  const { problems } = (await import('../../team/read-settings.ts')).readSettings(files.read(SETTINGS) ?? '');
  if (problems.length > 0) {
    const queues = files.list('queues').map(queuePath);
    return [...problems, ...(await Promise.all(queues.map((path) => lintFile(join(root, path), path)))).flat()];
  }
  const { pointAtField } = await loadQueueFormat();
  const view = await openView(root, 'as saved');
  const ofQueues = view.board.problems.map((problem) => pointAtField(problem, view.files.read(problem.path) ?? ''));
  return [...view.team.problems, ...ofQueues, ...brokenRecords(view), ...(await withheldProblems(view))];
}

const isTeamFile = (path: string): boolean => path === SETTINGS || placeOf(path) !== null;

interface Target {
  /** As it was typed. */
  name: string;
  real: string;
  /** Null outside any team. */
  root: string | null;
  /** From the team's root. Null for a whole team, and outside one. */
  path: string | null;
}

function locateFile(from: string, name: string): Target {
  const file = resolve(from, name);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Refusal(`There is no file ${name}`, [], 'not-found');
  const { root, real } = locateTeam(file);
  return { name, real, root, path: root && relative(root, real) };
}

function wholeTeam(from: string): Target {
  const { root, real } = locateTeam(from);
  if (root !== null) return { name: '', real, root, path: null };
  throw new Refusal(`No ${SETTINGS} in ${real} or above it`, ['Name a queue file, or a team with -C DIR.']);
}

export const lint = command({
  name: 'lint',
  summary: 'Report every problem in the settings, the roles and the queues',
  callers: 'anyone',
  input: z.strictObject({
    files: several(text, 'Only these files. Any queue file will do, also outside a team'),
    fix: optional(z.boolean(), 'Mend what has one right answer, and commit it'),
  }),
  /** `root` is the folder that the command was given, which need not be in a team. */
  async run({ actor: _, ...runtime }, { files = [], fix }): Promise<Problem[]> {
    const targets = files.length > 0 ? files.map((name) => locateFile(runtime.root, name)) : [wholeTeam(runtime.root)];
    const found: Problem[] = [];
    const teams = new Map<string, Problem[]>();
    for (const { name, root, real, path } of targets) {
      const inTeam = root !== null && (path === null || isTeamFile(path));
      if (fix && !inTeam)
        throw new Refusal(`${name} is not one of a team's queues, so --fix cannot commit it`, [
          'Bring it in with crewtab import.',
        ]);
      if (root !== null && (fix || !teams.has(root))) {
        if (fix) for (const line of await perform(fixTeam, { ...runtime, root }, { path })) runtime.report(line);
        teams.set(root, await lintTeam(root));
      }
      const own = (teams.get(root ?? '') ?? []).filter((problem) => path === null || problem.path === path);
      found.push(...(inTeam || own.length > 0 ? own : await lintFile(real, name)));
    }
    const once = new Map(found.map((problem) => [JSON.stringify(problem), problem]));
    return [...once.values()].sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line || a.column - b.column);
  },
});
