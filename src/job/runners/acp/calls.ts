// An agent's tool calls: each is weighed once against the role, and what it did is reported.
import { relative, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import { realPath } from '../../../os/folders.ts';
import { isWithin } from '../../sandbox/mounts.ts';
import { pathMatcher } from '../denials.ts';
import { makeGuard } from '../guard.ts';
import type { RoleServer } from '../mcp-servers.ts';
import { refusalOf } from '../permits.ts';
import type { Run } from '../run.ts';
import { EDIT_TOOLS, grantedTools, grants, READ_TOOLS } from '../tools.ts';
import type { Profile, ToolCall } from './profile.ts';

/** The role's tools of which any one grants a call, where that is not the tool of its own name. */
function grantedBy(tool: string): string[] {
  const others: Record<string, string[]> = { Edit: EDIT_TOOLS, LS: READ_TOOLS, Other: ['Bash'] };
  return others[tool] ?? [tool];
}

/** Of an agent's tools, each with its name in a role, those that this session has. */
export function offeredTools({ call }: Run, tools: Record<string, string>): string[] {
  const granted = grantedTools(call.role, call.mode);
  return Object.entries(tools).flatMap(([own, tool]) => (grants(granted, ...grantedBy(tool)) ? own : []));
}

const text = z.catch(z.optional(z.string()), undefined);
const rawInput = z.catch(z.object({ command: text, path: text, filePath: text, file_path: text }), {});

/** A call as a role sees it. */
export interface Deed {
  tool: string;
  /** A shell's command, a file, or else the call's title. */
  detail: string;
  paths: string[];
}

export interface Calls {
  /** Adds to what is known of a call. */
  hear(update: ToolCallUpdate): void;
  deedOf(id: string): Promise<Deed>;
  /** Counts the call, and reports it. Returns why it may not run, or null. */
  weigh(id: string): string | null;
  /** Whether a call has yet to end, and whether one that was given permission has. */
  isOpen(): boolean;
  isRunning(): boolean;
  /** An agent need not say that the calls of a cancelled turn have ended. */
  forget(): void;
}

/** `onOverstep` hears of a call that ran unasked, of a tool that the role has, and should not have run. */
export function followCalls(
  run: Run,
  profile: Profile,
  servers: RoleServer[],
  onOverstep: (refusal: string) => void,
): Calls {
  const { cwd, protect, guide } = run.call;
  const guard = makeGuard(run);
  const isDenied = pathMatcher(guide?.deny ?? [], READ_TOOLS, cwd);
  const secrets = [...profile.secrets, ...protect.read, '/proc'];
  const open = new Map<string, ToolCall>();
  const verdicts = new Map<string, string | null>();

  function deedOf(id: string): Deed {
    const call = open.get(id) ?? { toolCallId: id, firstTitle: '' };
    const tool = profile.toolOf(call);
    const { command, ...named } = rawInput.parse(call.rawInput);
    const diffs = (call.content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : []));
    const all = [...(call.locations ?? []).map(({ path }) => path), ...diffs, ...Object.values(named)];
    const paths = [...new Set(all.flatMap((path) => (path ? resolve(cwd, path) : [])))];
    const file = (tool === 'Edit' || tool === 'Read') && paths.map((path) => relative(cwd, path)).join(', ');
    return { tool, detail: (tool === 'Bash' ? command : file) || call.title || tool, paths };
  }

  const isVague = ({ tool, paths }: Deed): boolean =>
    paths.length === 0 && (tool === 'Edit' || (tool === 'Read' && profile.secrets.length > 0));

  /** A search of a folder reads all that is in it. */
  function unreadable(path: string): boolean {
    const meets = (one: string): boolean => secrets.some((kept) => isWithin(one, kept) || isWithin(kept, one));
    return meets(path) || meets(realPath(path)) || (isDenied?.(relative(cwd, realPath(path))) ?? false);
  }

  function judge(deed: Deed): string | null {
    const { tool, detail, paths } = deed;
    if (tool === 'Think') return null;
    const refusal = refusalOf(run, servers, { tool, grantedBy: grantedBy(tool), command: detail });
    if (refusal !== null) return refusal;
    if (isVague(deed)) return 'It names no file, so it cannot be checked.';
    const hidden = READ_TOOLS.includes(tool) && paths.find(unreadable);
    if (hidden) return `${hidden} is, or holds, what this session may not read.`;
    const verdict = guard(tool, tool === 'Edit' ? [...paths, ...paths.map(realPath)] : []);
    return 'refusal' in verdict ? verdict.refusal : null;
  }

  function weigh(id: string): string | null {
    const earlier = verdicts.get(id);
    if (earlier !== undefined) return earlier;
    const deed = deedOf(id);
    const { tool: name, detail } = deed;
    const refusal = judge(deed);
    verdicts.set(id, refusal);
    if (refusal !== null) run.report({ type: 'denied', name, detail });
    else if (name === 'Bash') run.report({ type: 'command', command: detail });
    else if (name !== 'Edit') run.report({ type: 'tool', name, detail });
    return refusal;
  }

  function complete({ toolCallId: id, content }: ToolCall): void {
    const { tool, paths } = deedOf(id);
    // An agent need not ask.
    const refusal = weigh(id);
    const isGranted = refusalOf(run, servers, { tool, grantedBy: grantedBy(tool), command: '' }) === null;
    if (refusal !== null && isGranted && tool !== 'Edit') onOverstep(refusal);
    else if (refusal !== null) {
      const reason = `The agent used ${tool} without permission. ${refusal} Make it ask before each call, or lift that limit.`;
      run.end({ kind: 'unavailable', reason });
    }
    for (const path of tool === 'Edit' ? paths : []) run.report({ type: 'file', path: relative(cwd, path) });
    for (const part of tool === 'Bash' ? (content ?? []) : []) {
      if (part.type === 'content' && part.content.type === 'text') run.sandbox?.refusals.readOutput(part.content.text);
    }
  }

  return {
    // opencode names the file that it reads only in an update, which may come after its question.
    async deedOf(id): Promise<Deed> {
      for (let tries = 0; tries < 100 && isVague(deedOf(id)); tries++) await setTimeout(20);
      return deedOf(id);
    },
    weigh,
    isOpen: () => open.size > 0,
    isRunning: () => [...verdicts.values()].includes(null),
    forget(): void {
      open.clear();
      verdicts.clear();
    },
    hear(update): void {
      const { toolCallId: id, status } = update;
      const said = Object.entries(update).filter(
        ([, value]) => value !== null && !(Array.isArray(value) && value.length === 0),
      );
      const call = { toolCallId: id, firstTitle: update.title ?? '', ...open.get(id), ...Object.fromEntries(said) };
      open.set(id, call);
      if (status === 'completed') complete(call);
      if (status !== 'completed' && status !== 'failed') return;
      open.delete(id);
      verdicts.delete(id);
    },
  };
}
