import { spawnSync } from 'node:child_process';
import { git } from '../../os/git.ts';
import { openView } from '../../store/read/view.ts';
import type { Cast, Stage } from './stage.ts';
import type { Scene } from './story.ts';

export interface Claim {
  claim: string;
  holds: boolean;
}

/** What the log must show, in this order. A model need not make the scripts' mistakes, so it is held to `always`. */
const PLOT: { claim: string; steps: RegExp[]; always?: true }[] = [
  {
    claim: 'Triage put first the task that kai waited on',
    steps: [/Triage put first: TASK-34/, /^TASK-34: in-progress/],
  },
  { claim: 'The work was checkpointed', steps: [/^TASK-34: checkpoint/] },
  {
    claim: 'A false "tests passed" was caught by the checks, and mended',
    steps: [/^TASK-34: in-review.*tests passed/s, /^TASK-34: returned/, /^TASK-34: checks passed/],
  },
  {
    claim: 'kai got the UNBLOCK, and started with no further heartbeat',
    steps: [/^UNBLOCK: kai TASK-12 — sage TASK-34 completed$/m, /^TASK-12: in-progress \(kai\)/],
    always: true,
  },
  {
    claim: 'riley rejected tier 3 work, then approved the rework with the checklist',
    steps: [/^TASK-12: rejected \(riley\)/, /^TASK-12: checks passed.*tier 3/, /^TASK-12: approved.*^Security: /ms],
  },
];

function shows(story: Scene[], steps: RegExp[]): boolean {
  const texts = story.map(({ subject, said, notices }) => [subject, ...said, ...notices].join('\n'));
  return texts.reduce((left, text) => (left[0]?.test(text) ? left.slice(1) : left), steps).length === 0;
}

/** Looks at what is there in the end: the log, the queues and the project. */
export async function verify(
  node: string,
  { team, project, env }: Stage,
  cast: Cast,
  story: Scene[],
): Promise<Claim[]> {
  const { board } = await openView(team);
  const history = await git(project, ['log', '--format=%B', 'main']);
  const isMerged = (id: string): boolean => board.statusOf(id) === 'completed' && history.includes(id);
  return [
    ...PLOT.filter(({ always }) => always || cast.runner === null).map(({ claim, steps }) => ({
      claim,
      holds: shows(story, steps),
    })),
    { claim: 'All three tasks are completed and merged', holds: ['TASK-12', 'TASK-33', 'TASK-34'].every(isMerged) },
    { claim: "The blog's tests pass on main", holds: spawnSync(node, ['--test'], { cwd: project, env }).status === 0 },
  ];
}
