import { spawnSync } from 'node:child_process';
import { git } from '../../os/git.ts';
import { openView } from '../../store/read/view.ts';
import { GOAL } from './play.ts';
import type { Cast, Stage } from './stage.ts';
import type { Scene } from './story.ts';

export interface Claim {
  claim: string;
  holds: boolean;
}

/** What the log must show, in this order. A model need not make the scripts' mistakes, so it is held to `always`. */
const PLOT: { claim: string; steps: RegExp[]; always?: true }[] = [
  {
    claim: 'The goal was planned, and its parts began with your approval',
    steps: [/^TASK-1: plan proposed/, /^TASK-1: plan approved \(You\), adds TASK-2/, /^TASK-(?!1:)\d+: in-progress/],
    always: true,
  },
  {
    claim: 'Two parts were under way at once',
    steps: [/^TASK-2: in-progress/, /^TASK-3: in-progress/, /^TASK-2: in-review.*tests passed/s],
  },
  {
    claim: 'A false "tests passed" was caught by Verify, and the mended test failed without the work',
    steps: [
      /^TASK-2: in-review.*tests passed/s,
      /^TASK-2: returned.*^Verify failed/ms,
      /^TASK-2: Verify.*failed before/s,
    ],
  },
  {
    claim: 'A Verify command that passed already was shown to prove nothing',
    steps: [/^TASK-3: Verify.*proves nothing/s],
  },
  {
    claim: 'kai got the UNBLOCK, and started on the part that had waited',
    steps: [/^UNBLOCK: kai TASK-4 — sage TASK-2 completed$/m, /^TASK-4: in-progress \(kai\)/],
  },
  {
    claim: 'riley rejected tier 3 work, then approved the rework with the checklist',
    steps: [/^TASK-4: rejected \(riley\)/, /^TASK-4: checks passed.*tier 3/, /^TASK-4: approved.*^Security: /ms],
  },
];

function shows(story: Scene[], steps: RegExp[]): boolean {
  const texts = story.map(({ subject, said, notices }) => [subject, ...said, ...notices].join('\n'));
  return texts.reduce((left, text) => (left[0]?.test(text) ? left.slice(1) : left), steps).length === 0;
}

/** Looks at what is there in the end: the log, the queues and the project. */
export async function checkClaims(
  node: string,
  { team, project, env }: Stage,
  cast: Cast,
  story: Scene[],
): Promise<Claim[]> {
  const { board } = await openView(team);
  const history = await git(project, ['log', '--format=%B', 'main']);
  const isMerged = (id: string): boolean => board.statusOf(id) === 'completed' && history.includes(id);
  const parts = board.byId.get(GOAL)?.parts ?? [];
  return [
    ...PLOT.filter(({ always }) => always || cast.runner === null).map(({ claim, steps }) => ({
      claim,
      holds: shows(story, steps),
    })),
    {
      claim: 'Every part is merged, and the planner found the goal met',
      holds: parts.length > 0 && parts.every(isMerged) && board.statusOf(GOAL) === 'completed',
    },
    { claim: "The blog's tests pass on main", holds: spawnSync(node, ['--test'], { cwd: project, env }).status === 0 },
  ];
}
