// Nobody watches a heartbeat or a supervisor, so however one fails, the failure joins the list of what holds work up.

import type { Runtime } from '../rules/runtime.ts';
import { type Failure, noteFailure } from '../store/local/failures.ts';
import { otherHost } from '../store/records/host-clone.ts';
import { messageOf } from '../task/problem.ts';

export interface Unattended extends Omit<Failure, 'messages'> {
  /** The next run of the same source that goes well ends the failure. */
  source: string;
}

/** Keeps what the list does not show by itself, and tells Slack. */
async function tellFailure(runtime: Runtime, { source, ...what }: Unattended, met: string[]): Promise<void> {
  const { root } = runtime;
  const [{ readTeam }, { failureHold }, { redactNew }, { lastSettings }] = await Promise.all([
    import('../rules/holds/stoppages.ts'),
    import('../rules/holds/failures.ts'),
    import('../store/read/secrets.ts'),
    import('../store/read/last-settings.ts'),
  ]);
  const { team, stoppages } = await readTeam(root, runtime.now());
  // Nothing runs in another clone than the host, so nothing is held up there.
  if (team !== null && (await otherHost(team.view)) !== null)
    return noteFailure(root, source, { ...what, messages: [] });
  const unforeseen = met.filter((message) => !stoppages.some(({ key }) => key === failureHold('', message, '').key));
  noteFailure(root, source, { ...what, messages: await redactNew(root, [...new Set(unforeseen)]) });
  const settings = await lastSettings(root);
  if (settings !== null) await runtime.carryOut({ kind: 'post', team: { root, settings } });
}

/** `run` gets a runtime for its steps that may be passed over: a warning there is a failure too. */
export async function unattended<T>(
  runtime: Runtime,
  what: Unattended,
  run: (watched: Runtime) => Promise<T>,
): Promise<T> {
  const met: string[] = [];
  const warn = (text: string): void => {
    met.push(text);
    runtime.warn(text);
  };
  try {
    return await run({ ...runtime, warn, carryOut: (effect) => runtime.carryOut(effect) });
  } catch (error) {
    met.push(messageOf(error));
    throw error;
  } finally {
    if (met.length === 0) noteFailure(runtime.root, what.source, { ...what, messages: [] });
    else await tellFailure(runtime, what, met).catch((error: unknown) => runtime.warn(messageOf(error)));
  }
}
