// Both CLIs run a hook before each tool call. Ours asks this process, which holds the rules and the counts, so the
// agent has no file to tamper with, and one whose supervisor has died can do nothing but report.

import { createServer, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { shellWord } from '../../os/shell-word.ts';
import { serveOn } from '../sandbox/sockets.ts';
import type { Verdict } from './guard.ts';
import { makeGuidance } from './guidance.ts';
import type { Run } from './run.ts';
import { writeGiven } from './scripts.ts';

const hookInput = z.object({
  hook_event_name: z.string(),
  transcript_path: z.nullish(z.string()),
  /** Only in a subagent's calls. */
  agent_id: z.nullish(z.string()),
  tool_name: z._default(z.string(), ''),
  tool_input: z.catch(z.record(z.string(), z.unknown()), {}),
  tool_response: z.catch(z.union([z.string(), z.object({ stdout: z.string(), stderr: z.string() })]), ''),
  error: z.catch(z.string(), ''),
});
export type HookInput = z.infer<typeof hookInput>;

export interface Hook {
  /** The `hooks` setting, which has the same form in both CLIs. */
  settings: Record<string, unknown>;
  /** What the CLI said when the session started. Null means that it does not run hooks. */
  started(): HookInput | null;
}

export const NOT_GRANTED: string = 'Your role does not allow this call, and nobody is there to ask.';

// The CLIs let a call through when a hook fails or times out, unless it exits 2. So it gives up well before they do.
const TIMEOUT_SECONDS = 120;
const client = (socket: string): string => `const input = require('node:fs').readFileSync(0, 'utf8');
const fail = () => process.exit(String(JSON.parse(input).tool_name).startsWith('mcp__crewtab__') ? 0 : 1);
setTimeout(fail, ${TIMEOUT_SECONDS * 500}).unref();
require('node:http')
  .request({ socketPath: ${JSON.stringify(socket)}, method: 'POST', agent: false }, (reply) => reply.on('error', fail).pipe(process.stdout))
  .on('error', fail)
  .end(input);
`;

function answer(hookEventName: string, verdict: Verdict): string {
  if ('notice' in verdict && verdict.notice === '') return '';
  const decision =
    'refusal' in verdict
      ? { permissionDecision: 'deny', permissionDecisionReason: verdict.refusal }
      : { additionalContext: verdict.notice };
  return JSON.stringify({ hookSpecificOutput: { hookEventName, ...decision } });
}

/** What the sandbox refused the command that has just ended. Few programs say it themselves. */
function refusalsOf({ sandbox }: Run, { tool_response: said, error }: HookInput): Verdict {
  sandbox?.refusals.readOutput([error, ...(typeof said === 'string' ? [said] : [said.stdout, said.stderr])].join('\n'));
  return { notice: sandbox?.refusals.take().join(' ') ?? '' };
}

/** A notice is read only after its call has run. That is too late for these, which are refused with the words instead. */
export function submits(tool: string, command: unknown): boolean {
  return /^mcp__crewtab__(done|approve)$/.test(tool) || /\bcrewtab\b.*\b(done|approve)\b/.test(String(command));
}

async function withUnread(run: Run, input: HookInput, verdict: Verdict): Promise<Verdict> {
  if ('refusal' in verdict || input.agent_id || submits(input.tool_name, input.tool_input.command)) return verdict;
  return { notice: [verdict.notice, await run.takeUnread()].filter(Boolean).join('\n\n') };
}

export interface HookRules {
  /** The CLI's events for the end of a command. */
  after: string[];
  decide(input: HookInput): Verdict;
  /** Answers where the CLI would ask a person. */
  permits?(input: HookInput): boolean;
}

function permission(isPermitted: boolean): string {
  const decision = isPermitted ? { behavior: 'allow' } : { behavior: 'deny', message: NOT_GRANTED };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });
}

export async function serveHook(run: Run, { after, decide, permits }: HookRules): Promise<Hook> {
  const guidanceFor = makeGuidance(run.call);
  const guided = (input: HookInput, verdict: Verdict): Verdict =>
    'refusal' in verdict || input.agent_id
      ? verdict
      : { notice: [verdict.notice, guidanceFor(input.tool_input)].filter(Boolean).join('\n\n') };
  let started: HookInput | null = null;

  async function reply(request: IncomingMessage): Promise<string> {
    const input = hookInput.parse(await json(request));
    const event = input.hook_event_name;
    if (event === 'PreToolUse') return answer(event, await withUnread(run, input, guided(input, decide(input))));
    if (event === 'PermissionRequest') return permission(permits?.(input) ?? false);
    if (event === 'Stop') {
      const reason = await run.takeReminder();
      return reason === null ? '' : JSON.stringify({ decision: 'block', reason });
    }
    if (after.includes(event)) return answer(event, await withUnread(run, input, refusalsOf(run, input)));
    started ??= input;
    return '';
  }

  const server = createServer((request, response) => {
    reply(request).then(
      (text) => response.end(text),
      () => response.destroy(),
    );
  });
  const socket = join(run.temp, 'hook.sock');
  run.defer(await serveOn(socket, server));

  const script = writeGiven(run.call, 'hook.cjs', client(socket));
  const refuse = 'echo "crewtab could not check this call. Checkpoint and stop." >&2; exit 2';
  const orElse = (failure: string): object[] => {
    const command = `NODE_OPTIONS= ${shellWord(process.execPath)} ${shellWord(script)} || { ${failure}; }`;
    return [{ hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }];
  };
  const hooks = orElse(refuse);
  // A refusal at Stop would keep the agent going.
  const more = { ...(run.call.reports && { Stop: orElse('true') }), ...(permits && { PermissionRequest: hooks }) };
  const afterwards = run.sandbox ? after.map((event) => [event, [{ ...hooks[0], matcher: 'Bash' }]]) : [];
  return {
    settings: { SessionStart: hooks, PreToolUse: hooks, ...more, ...Object.fromEntries(afterwards) },
    started: () => started,
  };
}
