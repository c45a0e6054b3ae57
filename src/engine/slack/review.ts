// What the owner needs in order to review from Slack.

import { changedPaths } from '../../forge/changes.ts';
import { describePlan, placeOfStep } from '../../rules/goals/describe-goal.ts';
import { describeEstimate } from '../../schedule/estimate.ts';
import { projectOf } from '../../schedule/team-state.ts';
import { readReply } from '../../slack/words.ts';
import { openProject } from '../../store/read/projects.ts';
import { checkedChange } from '../../store/read/task-work.ts';
import type { View } from '../../store/read/view.ts';
import { oneLine } from '../../task/notices.ts';
import { Refusal } from '../../task/problem.ts';
import { unansweredItems } from '../../task/review-policy.ts';
import type { Task } from '../../task/task.ts';
import { describeResult, verifyResults } from '../../task/verify.ts';
import type { Settings } from '../../team/settings.ts';

const FILES_SHOWN: number = 15;

const checklistOf = ({ tier }: Task, { review }: Settings): string[] =>
  tier === 3 && review !== 'none' ? review.checklist : [];

/** Empty unless the approval has a checklist to answer. */
export function replyToCopy(task: Task, settings: Settings): string[] {
  const items = checklistOf(task, settings).map((item) => `${item}: checked`);
  return items.length === 0 ? [] : ['To approve it, copy these lines and say what you checked:', 'approve', ...items];
}

async function describeFiles({ team }: View, task: Task): Promise<string[]> {
  const name = projectOf(task, team.settings);
  if (name === null || task.commit === null || !/^[\da-f]{7,}$/.test(task.commit)) return [];
  const project = await openProject(team, name);
  const paths = await changedPaths(project, await checkedChange(team.root, project, task));
  const more = paths.length > FILES_SHOWN ? ` and ${paths.length - FILES_SHOWN} more` : '';
  return paths.length === 0 ? [] : [`Files: ${oneLine(paths.slice(0, FILES_SHOWN).join(', '), 1200)}${more}`];
}

export async function describeSubmission(view: View, task: Task): Promise<string[]> {
  return [
    ...(task.tier === null ? [] : [`Tier ${task.tier}`]),
    ...(task.summary === null ? [] : [`Summary: ${oneLine(task.summary, 1000)}`]),
    ...verifyResults(task).map((result) => `Verify ${oneLine(describeResult(result), 2100)}`),
    // A project that is out of reach must not hold up the channel.
    ...(await describeFiles(view, task).catch(() => [`Files: see crewtab diff ${task.id}`])),
  ];
}

/** The plan in the words of its file, as its notice's commit has it. */
export async function describeProposal(view: View, goal: Task, text: string): Promise<string[]> {
  const { approach, steps, estimate, path } = await describePlan(
    view,
    goal,
    text,
    Date.parse(goal.proposedAt ?? '') || 0,
  );
  return [
    ...(approach === '' ? [] : [oneLine(approach, 1000)]),
    ...steps.flatMap((step) => [
      `${step.id}: ${oneLine(step.title, 100)} (${oneLine(placeOfStep(step), 100)})`,
      // An approval has them run.
      ...step.verify.map((command) => `  Verify: ${oneLine(command, 200)}`),
    ]),
    describeEstimate(estimate),
    `The whole plan is in ${path}`,
  ];
}

/** `approve` would refuse it too, but with an example for a terminal. */
export function requireChecklist({ team, board }: View, id: string, raw: string): void {
  const [task, { word, rest }] = [board.byId.get(id), readReply(raw)];
  if (task === undefined || (word !== 'approve' && word !== 'approved')) return;
  const silent = unansweredItems(checklistOf(task, team.settings), rest.split('\n'));
  if (silent.length === 0) return;
  const cause = `${id} is tier 3, and the approval is silent on: ${silent.join(', ')}`;
  throw new Refusal([cause, ...replyToCopy(task, team.settings)].join('\n'));
}
