// A planning session: a goal's first plan, another after a rejection, or the look at its finished parts.
import { describeMessages, type Message } from '../../format/inbox.ts';
import type { Merge } from '../../store/history/merges.ts';
import { MOST_STEPS } from '../../task/goal.ts';
import { dollars } from '../../task/money.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { describeDuration } from '../../task/time.ts';
import { describeResult, verifyResults } from '../../task/verify.ts';
import { abridged, type Background, describeTask, latest, memorySection, sections, systemPrompt } from './parts.ts';

const TASKS_SHOWN: number = 100;

export interface PlanBrief extends Background {
  goal: Task;
  document: string | null;
  team: { name: string; description: string }[];
  projects: { name: string; checks: string[] }[];
  /** The project of a step that names none. */
  usualProject: string | null;
  openTasks: Task[];
  /** What earlier plans made. `files` is where a part with no project left its work. */
  parts: (Task & { files: string | null; merges: Pick<Merge, 'project' | 'commit'>[] })[];
  lastPlan: string | null;
  feedback: string | null;
  checkpoint: string | null;
  messages: Message[];
  /** How many more plans may be approved. */
  plansLeft: number;
  isApprovedByOwner: boolean;
  mayGiveVerify: boolean;
  leftUsd: number | null;
  timeMs: number;
}

function duty({ goal, projects, plansLeft, isApprovedByOwner, timeMs }: PlanBrief): string {
  const then = isApprovedByOwner ? 'The owner reads it, and approves or rejects it' : 'It starts unread by the owner';
  const ask =
    'call `block` with your question as the reason, and exit. The answer comes as a comment in your next session';
  const first = [
    `You have ${describeDuration(timeMs)} to plan one goal. You do none of its work: each step of your plan becomes a task for an agent.`,
    '- Find out first what exists and how it is tested. Then call `propose` with the plan, and exit.',
    `  ${then}. If \`propose\` refuses it, mend what it names and call it again.`,
    `- If only the owner can settle something that changes the plan, ${ask}. For anything smaller, choose, and say so in the plan.`,
  ];
  const missing =
    plansLeft > 0
      ? `call \`propose\` with steps for that alone, and exit. ${then}. Add nothing that the goal does not ask for.`
      : 'call `propose` with steps for that alone, and exit. The goal has had all its plans, so the owner decides whether it goes on.';
  const closing = [
    `You have ${describeDuration(timeMs)} to judge one goal, whose parts are finished. Hold the result to each thing that the goal asks for. A part's summary is only its author's claim: read the work, and run it if you can.`,
    '- If the goal is met, call `done` with a summary of what you checked, and exit.',
    `- If something is missing or broken, ${missing}`,
    '- A part that was cancelled was dropped on purpose. Do not propose it again: name it in your summary.',
    `- If only the owner can settle something, ${ask}.`,
  ];
  return [
    ...(goal.plansApproved === 0 ? first : closing),
    ...(goal.returned === null
      ? []
      : [
          '- The owner sent this goal back. Act on the reason. A new plan replaces the last one whole, so repeat the steps that still stand.',
        ]),
    projects.length > 0
      ? '- You have throwaway copies of the projects, with all merged work. Read them, and run them if you have a shell. Nothing that you change there is kept.'
      : '- The team has no code project. Each step leaves its files in a folder of its own.',
    '- A session that ends with no plan, verdict or question is wasted. In a long one, `checkpoint` what you have found.',
    '- Use the crewtab MCP tools, or `crewtab` on your PATH, where a plan is given as `crewtab propose ID --file -` on stdin. Never edit team files.',
  ].join('\n');
}

function planFormat({ projects, usualProject, mayGiveVerify }: PlanBrief): string {
  const verify = mayGiveVerify ? ['- **Verify**: npm test -- refunds'] : [];
  const project = usualProject === null && projects[0] ? [`- **Project**: ${projects[0].name}`] : [];
  const whenUnnamed = usualProject === null ? 'Every step must name one' : `Left out, it is ${usualProject}`;
  return [
    'Begin with a few lines for the owner: the approach, the risks, and what you assumed. Then the steps, in this form:',
    '',
    '```markdown',
    '## STEP-2: Refuse a refund that exceeds its payment',
    '',
    ...['- **Agent**: NAME', ...project, '- **Depends On**: STEP-1', ...verify],
    '- **Description**: What to change and where, and the names that other steps rely on.',
    '- **Acceptance Criteria**:',
    '  - A refund of more than was paid is refused with status 422',
    '```',
    '',
    `- Use as few steps as the goal needs, and at most ${MOST_STEPS}. Each fits one session, includes its own tests, and is merged by itself, so it must leave the checks passing.`,
    '- Agent is the member of the team whose role fits the step. Number the steps from 1.',
    "- A step's agent sees that step, the goal's text, your opening lines and the other steps' titles. It does not know what you found, so put that in the Description.",
    '- Steps run at the same time unless Depends On names earlier steps, or open tasks by their IDs. Order those that build on each other or change the same lines. One agent does one step at a time.',
    mayGiveVerify
      ? '- Verify is a shell command, or a list of them, that crewtab runs in a fresh copy of the project after its setup, with no server started. It should fail today and pass once the step is done. It may name a test that the step is to write: say so in the Description. Its agent cannot change it, so be sure of its syntax, and leave it out if no command can tell.'
      : '- Give no Verify commands: your role has no shell, and nobody reads the plan before it runs.',
    ...(projects.length > 0
      ? [`- Project is one of those listed, or none for work that changes no code. ${whenUnnamed}.`]
      : []),
    '- Add no step for reviewing or merging, which crewtab does for each, and none for what an open task covers.',
  ].join('\n');
}

function describePart(part: PlanBrief['parts'][number]): string {
  const { id, agent, status, title, summary, unverified, noticed, files, merges } = part;
  const details = [
    ...merges.map(({ project, commit }) => `Merged in ${project} as ${commit.slice(0, 12)}`),
    files && `Its files: ${files}`,
    summary && `Its summary: ${oneLine(summary, 600)}`,
    ...(status === 'completed' ? verifyResults(part) : []).map((result) => `Verify ${describeResult(result)}`),
    unverified.length > 0 && `Its author could not verify: ${oneLine(unverified.join('; '), 600)}`,
    noticed.length > 0 && `Its author noticed: ${oneLine(noticed.join('; '), 600)}`,
  ];
  return [`- ${id} (${agent}, ${status}): ${title}`, ...details.filter(Boolean)].join('\n  ');
}

export function planPrompt(brief: PlanBrief): { system: string; prompt: string } {
  const { goal, openTasks, leftUsd } = brief;
  const open = openTasks.slice(0, TASKS_SHOWN).map(({ id, agent, status, project, title }) => {
    return `- ${id} (${[agent, status, project].filter(Boolean).join(', ')}): ${oneLine(title, 120)}`;
  });
  const more = openTasks.length > open.length ? [`…and ${openTasks.length - open.length} more: see \`list\`.`] : [];
  const projects = brief.projects.map(({ name, checks }) => `- ${name}. Its checks: ${checks.join('; ') || 'none'}`);
  const wasRejected = goal.returned !== null;
  const prompt = sections(
    ['The team', brief.team.map(({ name, description }) => `- ${name}: ${oneLine(description, 400)}`).join('\n')],
    ['The projects', projects.join('\n')],
    memorySection(brief),
    ['The goal', describeTask(goal)],
    ["The goal's document, whole", brief.document && `<document>\n${brief.document.trim()}\n</document>`],
    ['Its budget', leftUsd === null ? null : `${dollars(leftUsd)} is left for this session and all steps together.`],
    ['Open tasks', [...open, ...more].join('\n')],
    ['The last plan', brief.lastPlan && `<plan>\n${abridged(brief.lastPlan.trim(), 40_000)}\n</plan>`],
    ['Its finished parts', brief.parts.map(describePart).join('\n')],
    [
      wasRejected ? 'Why it came back: act on the last entry' : 'What the owner said of its plans',
      latest(brief.feedback, 16_000),
    ],
    ['Your notes from earlier sessions', abridged(brief.checkpoint, 24_000)],
    ['Messages from the owner: use only what bears on this goal', describeMessages(brief.messages)],
  );
  const system = [systemPrompt(brief, duty(brief)), sections(['How to write a plan', planFormat(brief)])].join('\n');
  return { system, prompt };
}
