import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realPath, removeFolder } from '../os/folders.ts';
import { runProcess } from '../os/run-process.ts';
import { messageOf } from '../task/problem.ts';
import type { AgentCall, AgentEvent, AgentResult, Ending } from './agent-call.ts';
import { keepLastWords } from './last-words.ts';
import { hideDeniedPaths } from './runners/hide-denied.ts';
import { hideDeniedVersions } from './runners/hide-versions.ts';
import { deadlineNotice, type Run } from './runners/run.ts';
import { runnerFor } from './runners/runner-for.ts';
import { openShim } from './runners/scripts.ts';
import { noticeFile, sessionEnvironment } from './runners/session-environment.ts';
import { allowedHosts, grantedTools } from './runners/tools.ts';
import { openTranscript } from './runners/transcript.ts';
import { priceUsage } from './runners/usage.ts';
import { givenIn, makeTempFolder } from './sandbox/folders.ts';
import { isSandboxed, openSandbox } from './sandbox/sandbox.ts';

export interface AgentHooks {
  onEvent(event: AgentEvent): void;
  signal?: AbortSignal;
  takeUnread?: Run['takeUnread'];
  reminder?(): Promise<string | null>;
}

const WARNING_MS = 5 * 60_000;
const EVENT_CHARS = 4000;
/** An agent that prints without end must not fill the memory or the log of whoever listens. */
const CHATTER_EVENTS = 5000;

/** The CLIs see through links, as macOS's /tmp is one, and a rule holds only for the path that they see. */
function withRealPaths(call: AgentCall): AgentCall {
  const protect = { write: call.protect.write.map(realPath), read: call.protect.read.map(realPath) };
  const checkout = call.checkout && realPath(call.checkout);
  return { ...call, checkout, root: realPath(call.root), cwd: realPath(call.cwd), dir: realPath(call.dir), protect };
}

/** A tool that the project denies as a whole is one that the role lacks. */
function withoutDeniedTools(call: AgentCall): AgentCall {
  const denied = (call.guide?.deny ?? []).flatMap(({ name, pattern }) => (pattern === null ? name : []));
  return { ...call, role: { ...call.role, disallowedTools: [...call.role.disallowedTools, ...denied] } };
}

function shorten(event: AgentEvent): AgentEvent {
  const cut = (text: string): string => (text.length > EVENT_CHARS ? `${text.slice(0, EVENT_CHARS)}…` : text);
  if ('text' in event) return { ...event, text: cut(event.text) };
  if ('detail' in event) return { ...event, detail: cut(event.detail) };
  return 'command' in event ? { ...event, command: cut(event.command) } : event;
}

function bounded(onEvent: AgentHooks['onEvent']): Run['report'] {
  let chatter = 0;
  return (event) => {
    const count = event.type === 'text' || event.type === 'warning' ? ++chatter : 0;
    if (count <= CHATTER_EVENTS) onEvent(shorten(event));
    else if (count === CHATTER_EVENTS + 1) {
      onEvent({ type: 'warning', text: `The agent printed over ${CHATTER_EVENTS} lines: the rest is left out.` });
    }
  };
}

function warnOfDeadline({ call, warnAt, deadlineAt, report, defer }: Run): void {
  const timer = setInterval(() => {
    if (Date.now() < warnAt) return;
    clearInterval(timer);
    try {
      writeFileSync(noticeFile(call), `${deadlineNotice(deadlineAt)}\n`);
    } catch (error) {
      report({ type: 'warning', text: `The agent was not told of its deadline: ${messageOf(error)}` });
    }
  }, 100);
  defer(() => clearInterval(timer));
}

/** Never throws for an agent's or a runner's failure. When it returns, the whole process tree is gone. */
export async function runAgent(given: AgentCall, hooks: AgentHooks): Promise<AgentResult> {
  const call = withoutDeniedTools(withRealPaths(given));
  const runner = runnerFor(call.runner);
  const result: AgentResult = {
    ending: { kind: 'stopped' },
    usage: { inputTokens: null, outputTokens: null, usd: null },
    answer: undefined,
  };
  const cleanups: (() => unknown)[] = [];
  const halt = new AbortController();
  let verdict: Ending | null = null;

  const end = (ending: Ending): void => {
    if (!hooks.signal?.aborted) verdict ??= ending;
    halt.abort();
  };
  const lastWords = keepLastWords();
  const pass = bounded(hooks.onEvent);
  const report: Run['report'] = (event) => {
    lastWords.hear(event);
    pass(event);
  };
  let wasReminded = false;
  const takeReminder: Run['takeReminder'] = async () => {
    const reminder = wasReminded ? null : ((await hooks.reminder?.()) ?? null);
    wasReminded ||= reminder !== null;
    if (wasReminded) lastWords.hold();
    return reminder;
  };
  const spend: Run['spend'] = (spent) => {
    const usage = priceUsage(spent, call.price);
    if (JSON.stringify(usage) === JSON.stringify(result.usage)) return;
    result.usage = usage;
    report({ type: 'usage', usage });
    if (usage.usd !== null && usage.usd > call.budgetUsd) end({ kind: 'budget' });
  };

  try {
    if (hooks.signal?.aborted) return result;
    if (call.budgetUsd <= 0 && runner.needsBudget) return { ...result, ending: { kind: 'budget' } };
    const faults = call.mode === 'triage' ? [] : runner.unenforceable(given.role, call.sandbox);
    if (faults.length > 0) return { ...result, ending: { kind: 'unavailable', reason: faults.join(' ') } };

    mkdirSync(givenIn(call.dir), { recursive: true, mode: 0o700 });
    const temp = makeTempFolder(call.dir);
    cleanups.push(() => removeFolder(temp));
    const deadlineAt = Date.now() + call.deadlineMs;
    const warnAt = deadlineAt - Math.min(WARNING_MS, call.deadlineMs / 5);
    const defer = (cleanup: () => unknown): void => void cleanups.push(cleanup);
    const place = { ...call, temp, warn: (text: string): void => report({ type: 'warning', text }) };
    const hosts = [...call.bounds.hosts, ...allowedHosts(grantedTools(call.role, call.mode))];
    const sandbox = isSandboxed(call.sandbox, place) ? await openSandbox({ ...call.bounds, hosts }, place) : null;
    if (sandbox) defer(sandbox.close);
    const token = sandbox ? undefined : call.reports?.direct?.token;
    const env = sessionEnvironment(call, runner.environment(call), temp, deadlineAt, token);
    const takeUnread = async (): Promise<string | null> => (await hooks.takeUnread?.()) ?? null;
    const run: Run = {
      call,
      env,
      sandbox,
      temp,
      deadlineAt,
      warnAt,
      report,
      spend,
      end,
      defer,
      takeUnread,
      takeReminder,
    };
    await hideDeniedPaths(run);
    await hideDeniedVersions(run);
    if (call.reports) await openShim(run, call.reports);
    const agent = await runner.launch(run);

    const transcript = openTranscript(join(call.dir, 'transcript.jsonl'));
    defer(transcript.close);
    warnOfDeadline(run);

    const outcome = await runProcess({
      argv: agent.argv,
      within: agent.isOutside ? [] : sandbox?.enter(),
      cwd: call.cwd,
      env: agent.env,
      input: agent.input,
      dir: call.dir,
      deadlineMs: call.deadlineMs,
      stallMs: call.stallMs,
      isBusy: agent.isBusy,
      signal: AbortSignal.any([halt.signal, ...(hooks.signal ? [hooks.signal] : [])]),
      onLine(stream, line) {
        if (!agent.isNoise?.(line)) transcript.add(stream, line);
        agent.read(stream, line);
      },
    });
    const { ending, answer } = agent.finish(outcome);
    result.answer = answer;
    result.lastWords = lastWords.text();
    if (outcome.ending === 'not-started') result.ending = { kind: 'unavailable', reason: outcome.reason };
    else if (outcome.ending === 'exited') result.ending = verdict ?? ending;
    else result.ending = (outcome.ending === 'stopped' && verdict) || { kind: outcome.ending };
  } catch (error) {
    result.ending = { kind: 'unavailable', reason: messageOf(error) };
  } finally {
    await Promise.allSettled(cleanups.map(async (cleanup) => cleanup()));
  }
  return result;
}
