// A publish is claimed in a commit, run by a supervisor, closed in a commit.

import { join } from 'node:path';
import { openRepository } from '../../forge/project.ts';
import type { CommandsResult } from '../../forge/run-commands.ts';
import type { PublishJob } from '../../job/job.ts';
import { waitForLock } from '../../os/lock.ts';
import { CREWTAB, recordFailure } from '../../rules/publishes.ts';
import type { SessionOf } from '../../store/local/sessions.ts';
import { fetchProject, openProject } from '../../store/read/projects.ts';
import { openView } from '../../store/read/view.ts';
import { updatePace } from '../../store/records/pace.ts';
import { tailOf } from '../../task/notices.ts';
import { messageOf, Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { allowanceOf } from '../session/job-parts.ts';
import { runJob } from '../session/run-job.ts';
import type { Close, Supervision } from '../session/supervision.ts';

async function publishTip(
  run: Supervision<SessionOf<'publish'>>,
  name: string,
): Promise<CommandsResult & { tip: string }> {
  const { team } = await openView(run.runtime.root);
  const { root, settings } = team;
  const publish = settings.projects[name]?.publish;
  if (publish === undefined) throw new Refusal(`${name} has no publish command any more`);
  const project = await openProject(team, name);
  await fetchProject(root, project);
  const { common, tip } = await openRepository(project);
  // In the project, where it outlasts the team's local state and holds for every team.
  const lock = await waitForLock(join(common, `crewtab-landing/publish-${encodeURIComponent(name)}`), 5000);
  if (lock === null) throw new Refusal('another publish is still running');
  try {
    const commands = [...project.setup, publish.command];
    const job: PublishJob = { mode: 'publish', project, commit: tip, commands, ...allowanceOf(team, publish.env) };
    const result = await runJob(run, team, job);
    return { ...result, tip };
  } finally {
    lock.release();
  }
}

/** Publishes the project's branch as it is now, from a fresh checkout. Returns the step that records it. */
export async function runPublish(run: Supervision<SessionOf<'publish'>>): Promise<Close> {
  const { runtime } = run;
  const name = run.session.project;
  try {
    const result = await publishTip(run, name);
    if (!result.ok) return (tx) => recordFailure(tx, name, result.output, result.stopped, runtime.now());
    return async (tx) => {
      updatePace(tx, name, { running: '', published: timestamp(runtime.now()), failures: 0, failed: '', error: '' });
      tx.addTrailer('Published', `${name} ${result.tip}`);
      await tx.commit({
        actor: CREWTAB,
        what: `${name}: published`,
        body: tailOf(result.output, 4000),
      });
    };
  } catch (error) {
    return (tx) => recordFailure(tx, name, messageOf(error), false, runtime.now());
  }
}
