import type { Project } from '../forge/project.ts';
import { messageOf } from '../task/problem.ts';
import type { SandboxChoice } from '../team/values.ts';
import type { Site } from './bounds.ts';
import type { Checkout } from './checkout/open.ts';
import type { Allowance, PlanJob, ReviewJob, Running, Unprepared, WorkJob } from './job.ts';
import { withShell } from './project-commands.ts';
import { grantedTools, grants } from './runners/tools.ts';
import { copySetup } from './shared-setup/copy-setup.ts';

/** `hasWork`: the checkout has code of an agent's, which may be what makes setup fail. */
async function runSetup(
  allowance: Allowance & { sandbox: SandboxChoice },
  around: Running,
  site: Site,
  hasWork: boolean,
): Promise<Unprepared | null> {
  const commands = await copySetup(allowance, around, site, site.project?.setup ?? []);
  if (commands.length === 0) return null;
  around.supervisor.onEvent({ type: 'setup', commands });
  const result = await withShell(allowance, around, site, (shell) => shell.run(commands)).catch(messageOf);
  if (typeof result === 'string') return { kind: 'unprepared', ofProject: true, reason: result, output: '' };
  if (result.ok) return null;
  const reason = `The setup command "${result.command}" failed: `;
  return { kind: 'unprepared', ofProject: !hasWork, reason, output: result.output };
}

export const setupFinding = ({ reason, output }: Unprepared): string => `# Setup failed\n\n${reason}\n\n${output}\n`;

/** Runs the project's setup, unless it has run here on the same inputs. Null if the agent can start. */
export async function setUp(
  project: Project,
  setup: WorkJob['setup'],
  around: Running,
  { dir, cwd, change, hasWork, needsSetup }: Checkout,
): Promise<Unprepared | null> {
  const site = { cwd, checkout: dir, commit: change.commit, project };
  return needsSetup ? runSetup({ ...setup, ...setup.author }, around, site, hasWork) : null;
}

/** So that a reviewer or a planner with a shell can run the work. One whose setup fails is told, and can still read it. */
export async function setUpForReview(
  { agent, setup }: ReviewJob | PlanJob,
  around: Running,
  site: Site,
): Promise<string[]> {
  if (!grants(grantedTools(agent.role, 'review'), 'Bash')) return [];
  const failure = await runSetup({ ...setup, sandbox: agent.sandbox }, around, site, true);
  return failure === null ? [] : [setupFinding(failure)];
}
