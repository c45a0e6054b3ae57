// What CI says of a commit. It reports in three ways: check runs, the runs of Actions' workflows, and the older statuses.
import * as z from 'zod/mini';
import { type GitHub, unless } from './api.ts';

export interface CiJob {
  name: string;
  state: 'passed' | 'pending' | 'failed' | 'stuck';
  /** In GitHub's word. */
  ending: string;
  detail: string;
  /** For a job of Actions, whose check run says nothing. */
  logId: number | null;
  /** Only its log can say why it ended so. */
  needsLog: boolean;
}

export interface Ci {
  jobs: CiJob[];
  /**
   * An event starts all its workflows at once. Of any other CI, nothing says that more is not to come. Nor does a
   * run that may be over before the next event has started its own: a skipped or ignored one, or a bot's.
   */
  actionsBegan: boolean;
}

const words = z.nullish(z.string());
const checkRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: words,
  html_url: words,
  app: z.nullish(z.object({ slug: words })),
  check_suite: z.nullish(z.object({ id: z.number() })),
  output: z.nullish(z.object({ title: words, summary: words, text: words })),
});
const workflowRun = z.object({
  id: z.number(),
  name: words,
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.nullish(z.number()),
  conclusion: words,
  html_url: words,
});
const status = z.object({ context: z.string(), state: z.string(), description: words, target_url: words });
type CheckRun = z.infer<typeof checkRun>;
type WorkflowRun = z.infer<typeof workflowRun>;

/** Any other ending, such as cancelled or action_required, says nothing of the code and needs a person. */
const STATES: Record<string, CiJob['state']> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'passed',
  pending: 'pending',
  failure: 'failed',
  startup_failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
};

function job(name: string, ending: string, said: (string | null | undefined)[], logId: number | null = null): CiJob {
  return {
    name,
    state: STATES[ending] ?? 'stuck',
    ending,
    detail: [ending, ...said].filter(Boolean).join('\n'),
    logId,
    needsLog: logId !== null && !said.slice(1).some(Boolean),
  };
}

/** For a CLA check or a labeller: it runs on the base's code, and starts before the pull request's own workflows. */
const BOT_EVENT: string = 'pull_request_target';

const isActions = ({ app }: CheckRun): boolean => app?.slug === 'github-actions';
const seriesOf = ({ workflow_id: workflow, event }: WorkflowRun): string => `${workflow} ${event}`;
const wasDropped = ({ ending }: CiJob): boolean => ['cancelled', 'stale'].includes(ending);

/** A run that was skipped tried nothing, so it replaces none that did. */
function newest<T extends CheckRun | WorkflowRun>(runs: T[], keyOf: (run: T) => string): T[] {
  const ran = ({ conclusion }: T): number => Number(conclusion !== 'skipped');
  return [...new Map(runs.toSorted((a, b) => ran(a) - ran(b) || a.id - b.id).map((run) => [keyOf(run), run])).values()];
}

/** Only the newest run of each job counts. `ignored` names jobs, with all of a matrix, or workflows. */
export async function readCi(hub: GitHub, commit: string, ignored: string[]): Promise<Ci> {
  // Workflows first: one that has ended by now has all its jobs in the next list.
  const workflows = (await unless([404], hub.list('/actions/runs', workflowRun, { head_sha: commit }))) ?? [];
  // `latest` holds only within a suite, and each run of a workflow is a suite.
  const runs = await hub.list(`/commits/${commit}/check-runs`, checkRun, { filter: 'latest' });
  const statuses = await hub.list(`/commits/${commit}/statuses`, status);

  const counts = (name: string | null | undefined): boolean =>
    !ignored.some((one) => `${name} (`.toLowerCase().startsWith(`${one.toLowerCase()} (`));
  const workflowOf = ({ check_suite: suite }: CheckRun): WorkflowRun | undefined =>
    workflows.find(({ check_suite_id: id }) => suite && id === suite.id);
  const current = newest(workflows, seriesOf);
  const standing = runs.filter((run) => {
    const workflow = workflowOf(run);
    return workflow === undefined || (current.includes(workflow) && counts(workflow.name));
  });
  const counted = newest(standing, (run) => `${workflowOf(run)?.id ?? run.app?.slug} ${run.name}`);
  const checks = counted.map((run) => {
    const { id, name, conclusion, output, html_url: url } = run;
    const said = [url, output?.title, output?.summary, output?.text];
    return job(name, conclusion ?? 'pending', said, isActions(run) ? id : null);
  });
  // A job is not listed until those that it needs have ended, and a broken workflow has none.
  const unlisted = current.filter((workflow) => {
    const own = runs.filter((run) => workflowOf(run) === workflow);
    return workflow.conclusion ? own.length === 0 : own.every(({ conclusion }) => conclusion);
  });
  const latest = new Map(statuses.reverse().map((each) => [each.context, each]));
  const jobs = [
    ...checks,
    ...unlisted.map(({ name, conclusion, html_url: url }) =>
      job(name ?? 'A workflow', conclusion ?? 'pending', [url, 'It ran no job. Check its file in .github/workflows.']),
    ),
    ...[...latest.values()].map(({ context, state, description, target_url: url }) =>
      job(context, state, [url, description]),
    ),
  ].filter(({ name }) => counts(name));
  // A push and its pull request may each start a workflow, and one then cancels the other.
  const ran = [
    ...jobs.filter(({ state, ending }) => state !== 'stuck' && ending !== 'skipped'),
    ...current.filter(({ conclusion }) => conclusion !== 'skipped' && (conclusion ?? 'pending') in STATES),
  ].map(({ name }) => name);
  const begun = [...counted.filter(isActions).map((run) => ({ ...run, event: workflowOf(run)?.event })), ...unlisted];
  return {
    jobs: jobs.filter((one) => !(wasDropped(one) && ran.includes(one.name))),
    actionsBegan: begun.some(
      ({ name, event, conclusion }) => counts(name) && conclusion !== 'skipped' && event !== BOT_EVENT,
    ),
  };
}
