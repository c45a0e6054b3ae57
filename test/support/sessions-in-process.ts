// One session at a time, chosen by the test and supervised in this process. Nothing starts by itself.
import { onTestFinished, vi } from 'vitest';
import { change } from '../../src/commands/change.ts';
import { perform } from '../../src/commands/command.ts';
import { add } from '../../src/commands/tasks/add.ts';
import { done } from '../../src/commands/tasks/done.ts';
import { tidyAfterMerge } from '../../src/engine/gate/landing.ts';
import { runGate } from '../../src/engine/gate/run-gate.ts';
import { claim } from '../../src/engine/start/claim.ts';
import { runSession } from '../../src/engine/supervisor/run-session.ts';
import { openLiveLog } from '../../src/store/local/session-log.ts';
import { liveLogPath, removeSession } from '../../src/store/local/sessions.ts';
import { openView } from '../../src/store/read/view.ts';
import { OWNER } from '../../src/task/actor.ts';
import { inProcess } from './runtime.ts';
import { writeFiles } from './scratch.ts';
import { makeTeam, type TeamOptions } from './team.ts';

export function steppedTeam(options: TeamOptions = {}) {
  const team = makeTeam({ work: '. "$OUT/script"', ...options });
  for (const name of ['HOME', 'GIT_CONFIG_NOSYSTEM']) vi.stubEnv(name, team.env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
  const place = { root: team.root };
  const runtimeNow = () => ({ ...inProcess(place.root).runtime, carryOut: async () => {} });
  const owner = (command, input) => perform(command, { ...runtimeNow(), actor: OWNER }, input);
  const get = async (id: string) => (await openView(place.root)).board.byId.get(id);

  async function session(mode: 'work' | 'gate', id: string) {
    const runtime = runtimeNow();
    const { session, lock } = await change(runtime, (tx) => {
      const task = tx.board.byId.get(id);
      const engine = { runner: tx.team.settings.runner, model: 'none', budgetUsd: 0 };
      return claim(runtime, tx, { mode, task, agent: task.agent, ...engine });
    });
    const log = openLiveLog(liveLogPath(place.root, session.id), (text) => text);
    const close = await (mode === 'work' ? runSession : runGate)({
      runtime,
      session,
      log,
      signal: new AbortController().signal,
    });
    await change(runtime, async (tx) => {
      await close(tx);
      removeSession(place.root, session.id);
    });
    lock.release();
    if (mode === 'gate') await tidyAfterMerge(await openView(place.root), session);
    return get(id);
  }

  return {
    ...team,
    place,
    owner,
    get,
    add: async (more = {}) => (await owner(add, { agent: 'sage', title: 'Work', ...more })).id,
    /** A session whose agent runs this shell. */
    work(id: string, script: string) {
      writeFiles(team.out, { script });
      return session('work', id);
    },
    gate: (id: string) => session('gate', id),
    /** The owner's `done`, and the pass through the gate that follows. */
    async submit(id: string) {
      return (await owner(done, { id })).status === 'in-review' ? session('gate', id) : get(id);
    },
  };
}
