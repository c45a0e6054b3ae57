// What waits for the owner's word, as `status` and STATUS.md both show it.
import { type Message, readInbox } from '../../format/inbox.ts';
import { spentBudget } from '../../schedule/goals.ts';
import { loopNeeds, type Need, proposalNeed, questionNeed, taskNeeds } from '../../schedule/needs.ts';
import { reviewPolicy } from '../../schedule/team-state.ts';
import { isGoal } from '../../task/goal.ts';
import type { Problem } from '../../task/problem.ts';
import { isFinished, type Task } from '../../task/task.ts';
import type { View } from '../read/view.ts';
import { holderIn } from './blockers.ts';
import { BLOCKERS } from './coordination.ts';
import { callsFor, spentOn } from './goal-spending.ts';
import { openProposals } from './proposals.ts';
import { readRecords } from './records.ts';

export const OWNER_INBOX_PATH: string = 'records/for-the-owner.md';

export type Question = Message & { id: string };

/** The agents' questions and notes, until each is answered or its task is finished. */
export function openQuestions({ team, files, board }: View): Question[] {
  return readInbox(files.read(OWNER_INBOX_PATH)).filter((message): message is Question => {
    const status = board.statusOf(message.task ?? '');
    return (
      message.id !== undefined &&
      message.kind !== 'answered' &&
      team.settings.agents.includes(message.from) &&
      !(status && isFinished({ status }))
    );
  });
}

/** The first of each file, since a pasted list may have hundreds. */
function ignoredNeeds(problems: Problem[]): Need[] {
  return problems.flatMap(({ path, line, message, help }, at): Need[] => {
    if (problems.findIndex((other) => other.path === path) < at) return [];
    const more = problems.filter((other) => other.path === path).length - 1;
    const text = `${path}:${line}: ${message}${more > 0 ? ` (and ${more} more)` : ''}. ${help[0]}`;
    return [{ kind: 'alert', task: null, text, action: 'crewtab lint' }];
  });
}

function isSpent(view: View, task: Task): boolean {
  if (!isGoal(task) || task.budgetUsd === null) return false;
  const goalSpending = new Map([[task.id, spentOn(callsFor(view, task))]]);
  return spentBudget(task, { settings: view.team.settings, goalSpending }) !== null;
}

/** A block that the manager still has in hand is not the owner's yet. */
export function ownerNeeds(view: View): Need[] {
  const { team, files, board } = view;
  const policy = reviewPolicy(team.settings, team.roles);
  const rows = readRecords(files, BLOCKERS);
  const ofTasks = board.tasks
    .filter((task) => task.status === 'in-review' || (task.blockedReason && holderIn(rows, task) !== 'manager'))
    .sort((a, b) => a.priority - b.priority)
    .flatMap((task) => taskNeeds(task, policy, isSpent(view, task)));
  return [
    ...openQuestions(view).map(questionNeed),
    ...ofTasks,
    ...loopNeeds(board.tasks),
    ...ignoredNeeds(board.ignored),
    ...openProposals(files).map(proposalNeed),
  ];
}
