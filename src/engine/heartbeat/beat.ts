import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { change } from '../../commands/change.ts';
import { tryLock } from '../../os/lock.ts';
import { requireAgent } from '../../rules/known-names.ts';
import { sendDueDirectives } from '../../rules/messages/directives.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { WAITING_AT_GATE, waitingAtGate } from '../../rules/state/team-state.ts';
import { keepUp } from '../../rules/state/upkeep.ts';
import { Draft } from '../../store/files/draft.ts';
import { RUN, SPENDING } from '../../store/files/layout.ts';
import { beatNote } from '../../store/local/heartbeats.ts';
import { writeNote } from '../../store/local/notes.ts';
import { endLine, logLine, logPath, startLine } from '../../store/local/session-log.ts';
import type { Session } from '../../store/local/sessions.ts';
import { openTeam } from '../../store/read/team.ts';
import type { View } from '../../store/read/view.ts';
import { surveyWorkers } from '../../store/read/workers.ts';
import { notTheHost, otherHost, requireHost } from '../../store/records/host-clone.ts';
import { heartbeatRemote, syncQuietly } from '../../store/sync/at-heartbeat.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { crewtabFor } from '../../task/actor.ts';
import { describeProblem } from '../../task/problem.ts';
import { timestamp } from '../../task/time.ts';
import { recoverDeadSessions } from '../close/recover.ts';
import { listenToSlack, sumUpYesterday } from '../slack/at-heartbeat.ts';
import { startReady } from '../start/start-sessions.ts';
import { openTriage } from '../triage/triage.ts';
import { unattended } from '../unattended.ts';
import { attendToGitHub } from './attend-to-github.ts';
import { tidyUp } from './tidy-up.ts';
import { recordWatches, runWatches } from './watches.ts';

export interface Heartbeat {
  agent: string;
  /** The agent's previous heartbeat is still running, so this one did nothing. */
  overlapped: boolean;
  triaged: boolean;
  started: Session[];
  /** The subjects of the commits that it made, its log aside. */
  changes: string[];
}

interface Progress {
  agent: string;
  began: number;
  made: string[];
  /** The log that a triage call opened. */
  log: { path: string; text: string } | null;
}

const subjectOf = (message: string): string => message.split('\n', 1)[0] ?? '';

/** Starts what is ready, and logs the heartbeat unless it was idle. */
async function finish(runtime: Runtime, tx: Transaction, { agent, began, made, log }: Progress): Promise<Heartbeat> {
  const { agents, manager } = tx.team.settings;
  const scope = agent === manager ? agents : [agent];
  const waiting = waitingAtGate(runtime.root);
  if (waiting.length > 0) {
    writeNote(
      runtime.root,
      WAITING_AT_GATE,
      waiting.filter((id) => !scope.includes(tx.board.byId.get(id)?.agent ?? agent)),
    );
  }
  const sessions = await startReady(runtime, tx, scope);
  const changes = [...made, ...tx.made].map(subjectOf);
  const calls = sessions
    .filter(({ engine }) => engine !== null)
    .map(({ agent, mode, task }) => `Started ${agent}'s ${mode} on ${task}`);
  if (changes.length > 0 || calls.length > 0) {
    await requireHost(tx);
    const now = runtime.now();
    const id = `${timestamp(began).replaceAll(':', '')}-${agent}-heartbeat-${randomBytes(3).toString('hex')}`;
    const lines = [...changes, ...calls].map((line) => logLine(line, now));
    const end = endLine(calls.join(', ') || changes.join(', '), now);
    tx.files.write(
      log?.path ?? logPath({ agent, id }),
      [log?.text ?? startLine('triage', agent, began), ...lines, end].join(''),
    );
    await tx.commit({ actor: crewtabFor(agent), what: 'heartbeat log' });
  }
  return { agent, overlapped: false, triaged: log !== null, started: sessions, changes };
}

async function beatOnce(runtime: Runtime, agent: string, syncs: boolean): Promise<{ result: Heartbeat; view: View }> {
  const progress: Progress = { agent, began: runtime.now(), made: await recoverDeadSessions(runtime), log: null };
  const later = { post: false };
  const failedWatches = await runWatches(runtime, agent);
  const { tx, next } = await change(
    runtime,
    async (tx) => {
      requireAgent(agent, tx.team.settings);
      const machine = await otherHost(tx);
      if (machine !== null) throw notTheHost(machine);
      // A team that ran before it had a remote must say so before it is cloned.
      if (syncs && tx.files.list(SPENDING).length > 0) {
        await requireHost(tx);
        await tx.commit({ actor: crewtabFor('crewtab'), what: 'host recorded' });
      }
      writeNote(runtime.root, beatNote(agent), timestamp(progress.began));
      await keepUp(runtime, tx);
      if (failedWatches !== null) await recordWatches(tx, agent, failedWatches, runtime.now());
      await sendDueDirectives(tx, agent, runtime.now());
      return { tx, next: openTriage(tx, agent, runtime.now()) ?? (await finish(runtime, tx, progress)) };
    },
    later,
  );
  try {
    if (!('brief' in next)) return { result: next, view: tx };
    const { askTriage } = await import('../triage/ask.ts');
    const { applyActions } = await import('../triage/apply-actions.ts');
    const { closeTriage } = await import('../triage/close-triage.ts');
    const actions = await askTriage(runtime, next);
    const applied = actions && (await applyActions(runtime, next, actions));
    const notes = applied ? [...applied.done, ...applied.refused] : [];
    return await change(
      runtime,
      async (after) => {
        const text = await closeTriage(
          after,
          next.session,
          notes,
          runtime.now(),
          applied && { ...applied, brief: next.brief },
        );
        await keepUp(runtime, after);
        const result = await finish(runtime, after, {
          ...progress,
          made: [...progress.made, ...tx.made],
          log: { path: logPath(next.session), text },
        });
        return { result, view: after };
      },
      later,
    );
  } finally {
    if ('brief' in next) next.lock.release();
  }
}

async function syncAndBeat(
  runtime: Runtime,
  watched: Runtime,
  agent: string,
): Promise<{ result: Heartbeat; view: View }> {
  const remote = await heartbeatRemote(runtime.root);
  const reached = remote !== null && (await syncQuietly(runtime.root, remote, true));
  const team = await openTeam(new Draft(runtime.root));
  const { manager, slack, projects } = team.settings;
  await surveyWorkers(team);
  if (slack) {
    await listenToSlack(runtime, agent);
    await sumUpYesterday(runtime, agent);
  }
  const usesGitHub = agent === manager && Object.values(projects).some(({ github }) => github);
  const taken = usesGitHub ? await attendToGitHub(watched) : [];
  const { result, view } = await beatOnce(watched, agent, remote !== null);
  result.changes.unshift(...taken.map(subjectOf));
  if (agent === manager) result.changes.push(...(await tidyUp(runtime, view)).map(subjectOf));
  if (reached && (result.changes.length > 0 || result.started.length > 0))
    await syncQuietly(runtime.root, remote, true);
  return { result, view };
}

export async function beat(runtime: Runtime, agent: string): Promise<Heartbeat> {
  const lock = tryLock(join(runtime.root, RUN, `${beatNote(encodeURIComponent(agent))}.lock`));
  if (lock === null) return { agent, overlapped: true, triaged: false, started: [], changes: [] };
  try {
    const action = `crewtab heartbeat ${agent}`;
    const what = { source: `heartbeat ${agent}`, lead: `${agent}'s last heartbeat failed`, action, agent, task: null };
    const { result, view } = await unattended(runtime, what, (watched) => syncAndBeat(runtime, watched, agent));
    for (const problem of view.team.problems) {
      if (problem.severity === 'error' && problem.path.endsWith(`/${agent}.md`)) runtime.warn(describeProblem(problem));
    }
    await runtime.carryOut({ kind: 'post', team: view.team });
    return result;
  } finally {
    lock.release();
  }
}
