import { relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../../task/problem.ts';
import type { Ending } from '../../agent-call.ts';
import { failureInWords, meetsEveryTask } from '../api-failure.ts';
import type { Hook } from '../hook.ts';
import { findAnswer, readJsonLine } from '../json.ts';
import { describeExit, type Exit, type Finish, keepEnd, type Reader, type Run } from '../run.ts';
import { type CodexTokens, codexTokens, followRollout, type Standing } from './rollout.ts';

const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('command_execution'), id: z.string() }),
  z.object({ type: z.literal('web_search'), query: z.string() }),
  z.object({ type: z.literal('file_change'), status: z.string(), changes: z.array(z.object({ path: z.string() })) }),
]);

const codexLine = z.discriminatedUnion('type', [
  z.object({ type: z.literal('turn.started') }),
  z.object({ type: z.literal('item.started'), item: z.catch(z.nullable(item), null) }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('item.completed'), item }),
  z.object({ type: z.literal('turn.completed'), usage: codexTokens }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

const POLL_MS = 1000;

export function readCodex(run: Run, hook: Hook): Reader & { catchUp(): void } {
  const follow = followRollout();
  const running = new Set<string>();
  let outcome: { error: string | null } | null = null;
  let windows: Standing['windows'] = null;
  let resetsAt: number | null = null;
  let awaitsCommand = false;
  let hasStarted = false;
  let hasReplied = false;
  let lastMessage = '';
  let lastWords = '';

  function spend(tokens: CodexTokens): void {
    const { input_tokens: inputTokens, cached_input_tokens: cachedTokens, output_tokens: outputTokens } = tokens;
    hasReplied ||= outputTokens > 0;
    run.spend({ inputTokens, cachedTokens, outputTokens, usd: null });
  }

  function catchUp(): void {
    const path = hook.started()?.transcript_path;
    if (!path) return;
    try {
      const standing = follow(path);
      resetsAt = standing.resetsAt;
      awaitsCommand = standing.calls > 0 || Date.now() - standing.calledAt < run.call.stallMs / 2;
      if (standing.windows?.length && standing.windows !== windows)
        run.report({ type: 'windows', windows: standing.windows });
      windows = standing.windows;
      // A completed turn has given its own total.
      if (standing.tokens && outcome?.error !== null) spend(standing.tokens);
    } catch (error) {
      if (outcome?.error === null) return;
      run.end({ kind: 'unavailable', reason: `Codex's spending cannot be followed: ${messageOf(error)}` });
    }
  }
  const poll = setInterval(catchUp, POLL_MS);
  run.defer(() => clearInterval(poll));

  function onItem(done: z.infer<typeof item>): void {
    if (done.type === 'command_execution') running.delete(done.id);
    else if (done.type === 'agent_message') {
      lastMessage = done.text;
      run.report({ type: 'text', text: done.text });
    } else if (done.type === 'web_search') run.report({ type: 'tool', name: 'WebSearch', detail: done.query });
    else if (done.type === 'error') {
      if (!done.message.includes('bypass-hook-trust')) run.report({ type: 'warning', text: done.message });
    } else if (done.status === 'completed') {
      const { cwd } = run.call;
      for (const { path } of done.changes) run.report({ type: 'file', path: relative(cwd, resolve(cwd, path)) });
    }
  }

  // A call of a tool that is not on offer reaches neither the hook nor the events.
  function onLog(text: string): void {
    lastWords = keepEnd(lastWords, text);
    const name = /tools::router: error=unsupported (?:custom tool )?call: (\S+)/.exec(text)?.[1];
    if (name) run.report({ type: 'denied', name, detail: 'This session does not have that tool.' });
  }

  function ending(exit: Exit): Ending {
    if (outcome?.error === null) return { kind: 'exited' };
    if (outcome) {
      const failed = failureInWords(outcome.error, resetsAt);
      const isGeneral = failed.kind === 'failed' && meetsEveryTask(failed.reason, hasReplied);
      return isGeneral ? { kind: 'unavailable', reason: failed.reason } : failed;
    }
    const neverRan = !hasStarted && exit.code !== null;
    return { kind: neverRan ? 'unavailable' : 'failed', reason: describeExit(exit, lastWords) };
  }

  return {
    catchUp,
    // A server runs for good, so a command counts only while the agent waits for it or polls it, which prints nothing.
    isBusy: () => running.size > 0 && awaitsCommand,
    read(stream, text): void {
      if (stream === 'stderr') onLog(text);
      const line = stream === 'stdout' ? readJsonLine(codexLine, text) : null;
      if (line?.type === 'turn.started') hasStarted = true;
      if (line?.type === 'item.started' && line.item?.type === 'command_execution') running.add(line.item.id);
      if (line?.type === 'item.started' && hook.started() === null) {
        run.end({
          kind: 'unavailable',
          reason: "Codex did not run crewtab's hook. Its requirements must allow hooks.",
        });
      }
      // Codex would sleep for as long as Retry-After says, without saying how long that is.
      if (line?.type === 'error' && /^Reconnecting.*status:? 429/.test(line.message)) {
        run.end(failureInWords(line.message, resetsAt));
      }
      if (line?.type === 'item.completed') onItem(line.item);
      if (line?.type === 'turn.failed') outcome = { error: line.error.message };
      if (line?.type === 'turn.completed') {
        outcome = { error: null };
        spend(line.usage);
      }
    },
    finish(exit): Finish {
      catchUp();
      return { ending: ending(exit), answer: run.call.mode === 'triage' ? findAnswer(lastMessage) : undefined };
    },
  };
}
