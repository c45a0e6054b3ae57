import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { change } from '../../commands/change.ts';
import { command } from '../../commands/command.ts';
import { optional, text } from '../../commands/inputs.ts';
import { requireOneOf } from '../../rules/known-names.ts';
import { recordLostPublishes } from '../../rules/publishes.ts';
import { teamState } from '../../rules/state/team-state.ts';
import { whyNoPublish } from '../../schedule/plan.ts';
import { isAlive } from '../../store/local/sessions.ts';
import { requireHost } from '../../store/records/host-clone.ts';
import { paceOf, updatePace } from '../../store/records/pace.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { Refusal } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { recoverDeadSessions } from '../close/recover.ts';
import { startSession } from '../start/start-sessions.ts';

export interface Publication {
  project: string;
  outcome: 'published' | 'failed' | 'waiting';
  detail: string;
}

function chooseProject({ team }: Transaction, named: string | undefined): string {
  const names = Object.entries(team.settings.projects).flatMap(([name, { publish }]) => (publish ? [name] : []));
  const [first, second] = names;
  if (first === undefined) {
    const example = 'Example, under a project in crewtab.yaml: publish: { command: npm run deploy, every: 1w }';
    throw new Refusal('No project has a publish command', [example]);
  }
  if (named !== undefined) return requireOneOf('project that publishes', named, names);
  if (second !== undefined) throw new Refusal('Name the project', [`Use one of: ${names.join(', ')}`], 'usage');
  return first;
}

export const publish = command({
  name: 'publish',
  summary: "Publish a project's merged work: now if its pace allows, and otherwise later, by itself",
  callers: ['owner'],
  input: z.strictObject({ project: optional(text, 'The project, if more than one publishes') }),
  async run(context, input): Promise<Publication> {
    await recoverDeadSessions(context);
    const { project, session, detail } = await change(context, async (tx) => {
      const project = chooseProject(tx, input.project);
      await requireHost(tx);
      await recordLostPublishes(tx, context.now());
      updatePace(tx, project, { wanted: paceOf(tx, project).wanted || timestamp(context.now()), failures: 0 });
      await tx.commit({ actor: context.actor, what: `${project}: publish requested` });
      const wait = whyNoPublish(project, teamState(tx, context.now()));
      const session = wait === null ? await startSession(context, tx, { mode: 'publish', project }) : null;
      return { project, session, detail: wait ?? '' };
    });
    if (session === null) return { project, outcome: 'waiting', detail };
    while (isAlive(context.root, session)) await sleep(50);
    const pace = await change(context, async (tx) => paceOf(tx, project));
    const error = pace.running === session.id ? 'it was cut short' : pace.error;
    return { project, outcome: error ? 'failed' : 'published', detail: error };
  },
});
