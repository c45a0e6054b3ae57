import { relative, resolve } from 'node:path';
import type { Ending } from '../../agent-call.ts';
import { apiFailure, isAccountFault, meetsEveryTask } from '../api-failure.ts';
import { type Hook, NOT_GRANTED } from '../hook.ts';
import { findAnswer, readJsonLine } from '../json.ts';
import { describeExit, type Exit, type Finish, keepEnd, type Reader, type Run } from '../run.ts';
import { EDIT_TOOLS } from '../tools.ts';
import { claudeCodeLine, type Line, type Tokens } from './lines.ts';

const LONGEST_RETRY_MS = 15_000;
const ACCOUNT_ERRORS = ['authentication_failed', 'billing_error'];
const WINDOWS = [
  ['five_hour', 5 * 60],
  ['seven_day', 7 * 24 * 60],
] as const;
const MAIN_INPUTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query'];

function sum<T>(items: Iterable<T>, amount: (item: T) => number): number {
  return [...items].reduce((total, item) => total + amount(item), 0);
}

/** Why a session that has just started must not go on. Claude Code itself carries on in both cases. */
function startFault(line: Extract<Line<'system'>, { subtype: 'init' }>, isSandboxed: boolean): string | null {
  const status = line.mcp_servers.find((server) => server.name === 'crewtab')?.status ?? 'missing';
  if (status !== 'connected') return `crewtab's MCP server did not start (${status}). Run crewtab doctor.`;
  if (isSandboxed && line.sandbox_enabled === false) return 'Claude Code did not turn its sandbox on. Update it.';
  return null;
}

/** `session` is null for triage. */
export function readClaudeCode(run: Run, session: { hook: Hook; isSandboxed: boolean } | null): Reader {
  const replies = new Map<string, Tokens>();
  const pending = new Map<string, { name: string; detail: string }>();
  let streaming = '';
  let result: Line<'result'> | null = null;
  let resetsAt: number | null = null;
  let apiError = '';
  let hasStarted = false;
  let lastWords = '';

  function count(id: string, tokens: Tokens): void {
    replies.set(id, tokens);
    const cachedTokens = sum(replies.values(), (reply) => reply.cache_read_input_tokens);
    const fresh = sum(replies.values(), (reply) => reply.input_tokens + reply.cache_creation_input_tokens);
    const outputTokens = sum(replies.values(), (reply) => reply.output_tokens);
    run.spend({ inputTokens: fresh + cachedTokens, cachedTokens, outputTokens, usd: null });
  }

  function onSystem(line: Line<'system'>): void {
    if (line.subtype === 'init') {
      hasStarted = true;
      for (const { name, status } of line.mcp_servers.filter((server) => server.status !== 'connected')) {
        if (name !== 'crewtab')
          run.report({ type: 'warning', text: `The MCP server ${name} did not start (${status}).` });
      }
      const reason = session && startFault(line, session.isSandboxed);
      if (reason) run.end({ kind: 'unavailable', reason });
    } else if (line.retry_delay_ms > LONGEST_RETRY_MS) {
      const reason = `The API answered ${line.error_status ?? 'nothing'} (${line.error}).`;
      run.end(apiFailure(line.error_status, reason, resetsAt ?? Date.now() + Math.round(line.retry_delay_ms)));
    }
  }

  // A reply's output tokens are known only at the end of its stream.
  function onStream({ event }: Line<'stream_event'>): void {
    if (event.type === 'message_start') streaming = event.message.id;
    const opening = event.type === 'message_start' ? event.message.usage : replies.get(streaming);
    if (opening)
      count(streaming, 'usage' in event ? { ...opening, output_tokens: event.usage.output_tokens } : opening);
  }

  function onAssistant({ message, error }: Line<'assistant'>): void {
    apiError = error;
    if (error !== '') return;
    if (session?.hook.started() === null) {
      run.end({
        kind: 'unavailable',
        reason: "Claude Code did not run crewtab's hook. Its settings must allow hooks.",
      });
    }
    if (message.usage && !replies.has(message.id)) count(message.id, message.usage);
    for (const { type, text, id, name, input } of message.content) {
      if (type === 'text') run.report({ type: 'text', text });
      if (type !== 'tool_use' || name === 'StructuredOutput') continue;
      const main = MAIN_INPUTS.map((key) => input[key]).find((value) => typeof value === 'string');
      const detail = main ?? JSON.stringify(input);
      pending.set(id, { name, detail });
      if (name === 'Bash') run.report({ type: 'command', command: detail });
      else if (!EDIT_TOOLS.includes(name)) run.report({ type: 'tool', name, detail });
    }
  }

  function onToolResults({ message, tool_result_meta: notes = [] }: Line<'user'>): void {
    for (const { tool_use_id: id, is_error: failed, content } of message.content) {
      const tool = pending.get(id);
      if (!tool) continue;
      pending.delete(id);
      const isRefused = content.includes(NOT_GRANTED) || notes.some((note) => note.id === id && note.refused_by !== '');
      if (failed && (isRefused || content.includes('No such tool available'))) run.report({ type: 'denied', ...tool });
      if (!failed && EDIT_TOOLS.includes(tool.name)) {
        run.report({ type: 'file', path: relative(run.call.cwd, resolve(run.call.cwd, tool.detail)) });
      }
    }
  }

  function onRateLimit({ rate_limit_info: info }: Line<'rate_limit_event'>): void {
    resetsAt = info.status === 'rejected' && info.resetsAt !== null ? info.resetsAt * 1000 : null;
    const windows = WINDOWS.flatMap(([name, minutes]) => {
      const seen = info.unifiedWindows?.[name];
      return seen
        ? [{ minutes, percent: Math.round(seen.utilization * 1000) / 10, resetsAt: seen.resetsAt * 1000 }]
        : [];
    });
    if (windows.length > 0) run.report({ type: 'windows', windows });
  }

  function onResult(line: Line<'result'>): void {
    result = line;
    const models = Object.values(line.modelUsage);
    // A first reply that was cut off is paid for, though Claude Code's total leaves it out.
    if (models.length === 0 && replies.size > 0) return;
    const inputTokens = sum(models, (use) => use.inputTokens + use.cacheReadInputTokens + use.cacheCreationInputTokens);
    run.spend({ inputTokens, outputTokens: sum(models, (use) => use.outputTokens), usd: line.total_cost_usd });
  }

  function ending(exit: Exit): Ending {
    if (result === null) {
      const neverRan = !hasStarted && exit.code !== null;
      return { kind: neverRan ? 'unavailable' : 'failed', reason: describeExit(exit, lastWords) };
    }
    if (result.subtype === 'error_max_budget_usd') return { kind: 'budget' };
    if (!result.is_error) return { kind: 'exited' };
    const reason = result.result || result.errors.join(' ') || result.subtype;
    if (!hasStarted || ACCOUNT_ERRORS.includes(apiError) || (apiError !== '' && isAccountFault(reason)))
      return { kind: 'unavailable', reason };
    if (apiError === 'rate_limit') return { kind: 'limited', reason, resetsAt };
    if (result.api_error_status === 400 && meetsEveryTask(reason, replies.size > 0))
      return { kind: 'unavailable', reason };
    const isApi = result.api_error_status !== null || apiError === 'server_error';
    return isApi ? apiFailure(result.api_error_status, reason, resetsAt) : { kind: 'failed', reason };
  }

  return {
    isBusy: () => [...pending.values()].some(({ name }) => name === 'Bash'),
    isNoise: (text) => text.startsWith('{"type":"stream_event"'),
    read(stream, text): void {
      if (stream === 'stderr') lastWords = keepEnd(lastWords, text);
      const line = stream === 'stdout' ? readJsonLine(claudeCodeLine, text) : null;
      if (line?.type === 'system') onSystem(line);
      if (line?.type === 'stream_event') onStream(line);
      if (line?.type === 'assistant') onAssistant(line);
      if (line?.type === 'user') onToolResults(line);
      if (line?.type === 'result') onResult(line);
      if (line?.type === 'rate_limit_event') onRateLimit(line);
    },
    finish(exit): Finish {
      const answer = session === null && result ? (result.structured_output ?? findAnswer(result.result)) : undefined;
      return { ending: ending(exit), answer };
    },
  };
}
