import type { Project } from '../forge/project.ts';
import type { Checkout } from './checkout/open.ts';
import { fenceFor } from './fence.ts';
import type { Surroundings, Unprepared, WorkJob } from './job.ts';
import { runProjectCommands } from './project-commands.ts';

/** Runs the project's setup, unless it has run here on the same inputs. Null if the agent can start. */
export async function setUp(
  project: Project,
  setup: WorkJob['setup'],
  around: Surroundings,
  { dir, cwd, hasWork, needsSetup }: Checkout,
): Promise<Unprepared | null> {
  const commands = project.setup;
  if (!needsSetup || commands.length === 0) return null;
  const { machine, supervisor } = around;
  supervisor.onEvent({ type: 'setup', commands });
  // Setup may run an agent's unreviewed code.
  const fence = hasWork ? await fenceFor(setup.author, machine, project, dir) : [];
  const result = await runProjectCommands({ ...setup, commands }, around, { cwd, fence, from: machine.shellEnv });
  if (result.ok) return null;
  const reason = `The setup command "${result.command}" failed: `;
  return { kind: 'unprepared', ofProject: !hasWork, reason, output: result.output };
}
