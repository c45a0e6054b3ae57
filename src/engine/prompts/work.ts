import { describeMessages, type Message } from '../../format/inbox.ts';
import { hasShell } from '../../job/runners/tools.ts';
import type { Task } from '../../task/task.ts';
import { describeDuration } from '../../task/time.ts';
import {
  abridged,
  type Background,
  describeTask,
  latest,
  memorySection,
  REPORTING,
  sections,
  systemPrompt,
} from './parts.ts';
import { describePlace, type PlaceInPlan } from './place-in-plan.ts';

export interface WorkBrief extends Background {
  task: Task;
  checkpoint: string | null;
  feedback: string | null;
  /** The finished tasks that this one waited on, each with where its work is. */
  groundwork: string[];
  /** The task that this one was chained to. */
  parent: Task | null;
  /** Null unless it is a goal's part. */
  place: PlaceInPlan | null;
  /** Null without a project. */
  project: { branch: string; checks: string[] } | null;
  timeMs: number;
  messages: Message[];
}

function duty({ project, timeMs, role }: WorkBrief): string {
  const checks = project?.checks.length
    ? ` crewtab then runs these itself, so run them first: ${project.checks.join('; ')}.`
    : '';
  return [
    `You have ${describeDuration(timeMs)} for one task. ${REPORTING}`,
    project
      ? `- Work in the current folder, a git clone of your own. You need not commit: its files, as you leave them, are your work, which crewtab merges as one commit into ${project.branch}.`
      : '- Put what you make in the current folder. crewtab commits it when you exit.',
    ...(role.paths ? [`- You may change only: ${role.paths.join(', ') || 'nothing'}.`] : []),
    '- `checkpoint` after each meaningful step: what is done, what is next, findings, decisions with their reasons, dead ends. It is all that a later session will know.',
    `- When every criterion is met, call \`done\` with a summary, and exit. Exiting without \`done\` submits nothing.${checks}`,
    '- If the task has Verify commands, run them before `done`. crewtab runs them on a fresh copy of your work, and sends it back if one fails. You cannot change or remove one: if one is wrong, `block` the task and say why.',
    ...(project && hasShell(role, 'work')
      ? [
          '- If a test of yours proves the work, and no Verify command runs it, give `done` its command as `verify`. The reviewer is told whether it fails without the rest of your change.',
        ]
      : []),
    '- If the work changes what a user sees, and you can capture it, save a screenshot in $TMPDIR and give `done` its full path as `attach`. A file in the current folder would become part of the work.',
    '- In `done`, give as `unverified` each thing that you could not check, and as `noticed` each fault or risk that you saw and left alone. The owner reads both.',
    '- Before `done`, use `learn` for what a later session should know, and `reflect` on what hurt and what helped.',
    "- `request` work that is another agent's to do, and `tell` an agent, or `owner`, only what they must know.",
    '- Comments, messages and changes to the task may reach you beside a tool result. Take them into your work.',
    '- If you cannot go on, `block` the task on another task, or with a reason and the help that you need, and exit.',
  ].join('\n');
}

function describeParent({ id, title, description, criteria }: Task): string {
  const reopen = `If its work falls short, call \`reopen\` on ${id} with your findings, and exit. Your task goes on once it is mended.`;
  const asked = [`${id}: ${title}`, abridged(description, 4000), criteria.length > 0 && 'Its acceptance criteria:'];
  return [...asked, ...criteria.map((criterion) => `- ${criterion}`), reopen].filter(Boolean).join('\n');
}

export function workPrompt(brief: WorkBrief): { system: string; prompt: string } {
  const { task } = brief;
  const prompt = sections(
    memorySection(brief),
    ['Your checkpoint: go on from here', abridged(brief.checkpoint, 24_000)],
    ['Your task', describeTask(task)],
    ['Messages for you, shown once: act on each, or add a task for it', describeMessages(brief.messages)],
    ['Where it lies in the plan', brief.place && describePlace(task, brief.place, 'work')],
    ['The task that it follows', brief.parent && describeParent(brief.parent)],
    ['What it builds on', brief.groundwork.join('\n')],
    [
      'Why your last submission came back',
      task.returned && `${task.returned}\n\n${latest(brief.feedback, 16_000) ?? ''}`,
    ],
  );
  return { system: systemPrompt(brief, duty(brief)), prompt };
}
