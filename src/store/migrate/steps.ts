// store/migrate/: what turns format 1 into format 2. Loaded only for a team whose settings have no format.

import type { OldTeam, Step } from './step.ts';
import { authors } from './steps/authors.ts';
import { messageFields } from './steps/message-fields.ts';
import { ownVerify } from './steps/own-verify.ts';
import { projectNone } from './steps/project-none.ts';
import { questionIds } from './steps/question-ids.ts';
import { taskFields } from './steps/task-fields.ts';
import { triageColumn } from './steps/triage-column.ts';
import { typedMeaning } from './steps/typed-meaning.ts';
import { verdictFields } from './steps/verdict-fields.ts';
import { worktrees } from './steps/worktrees.ts';

/** In order: each sees what those before it wrote. */
export const STEPS: Step[] = [
  typedMeaning,
  ownVerify,
  projectNone,
  triageColumn,
  taskFields,
  messageFields,
  questionIds,
  verdictFields,
  authors,
  worktrees,
];

/** Leaves the changes in the draft. Returns `what` of each step that made one. */
export async function applySteps(team: OldTeam): Promise<string[]> {
  const written = (): string => JSON.stringify(team.files.changes().map(({ path }) => [path, team.files.hash(path)]));
  const done: string[] = [];
  for (const step of STEPS) {
    const before = written();
    await step.edit(team);
    if (written() !== before) done.push(step.what);
  }
  return done;
}

/** Has the files read as they will after the migration, with nothing to commit. */
export async function assumeSteps(team: OldTeam, leaveAlone: (path: string) => boolean = () => false): Promise<void> {
  await applySteps(team);
  const changes = team.files.changes().filter(({ path }) => !leaveAlone(path));
  team.files.discard();
  for (const { path, after } of changes) team.files.assume(path, after ?? '');
}
