// Decides each tool call before it runs, for what the CLIs have no setting: paths, the tool budget and the deadline.
import { relative, resolve } from 'node:path';
import { realPath } from '../../os/folders.ts';
import { globMatcher } from '../../team/globs.ts';
import { tempIn } from '../sandbox/folders.ts';
import { isWithin } from '../sandbox/mounts.ts';
import { pathMatcher } from './denials.ts';
import { deadlineNotice, type Run } from './run.ts';
import { EDIT_TOOLS, isCrewtabTool } from './tools.ts';

export type Verdict = { refusal: string } | { notice: string };

/** Calls that only find or carry other calls. Refusing one could keep the agent from crewtab's tools. */
const FREE_TOOLS = ['ToolSearch', 'tool_search', 'exec', 'wait'];

export function isFree(tool: string): boolean {
  return isCrewtabTool(tool) || FREE_TOOLS.includes(tool);
}

/** Whether a file is in a sandbox's own $TMPDIR or $HOME, where nothing is part of the work. */
export function isScratch({ call, sandbox, temp }: Run, file: string): boolean {
  const path = realPath(resolve(call.cwd, file));
  return sandbox !== null && [tempIn(temp), sandbox.home].some((folder) => isWithin(path, realPath(folder)));
}

/** The guard takes a tool's name and the files that the call would change. */
export function makeGuard(run: Run): (tool: string, changes: string[]) => Verdict {
  const { call, warnAt, deadlineAt } = run;
  const { paths, tool_budget: budget } = call.role;
  const isInPaths = globMatcher(paths);
  const isDenied = pathMatcher(call.guide?.deny ?? [], EDIT_TOOLS, call.cwd);
  let used = 0;

  function forbidden(file: string): string | null {
    const path = relative(call.cwd, resolve(call.cwd, file));
    const parts = path.split('/');
    if (isScratch(run, file)) return null;
    const advice = run.sandbox ? ` Put scratch files in ${tempIn(run.temp)}.` : '';
    if (parts[0] === '..') return `${file} is outside the working folder.${advice}`;
    const isProtected = call.protect.write.some((kept) => `${resolve(call.cwd, path)}/`.startsWith(`${kept}/`));
    if (isProtected || parts.some((part) => part.toLowerCase() === '.git')) return `${path} is protected.`;
    if (isDenied?.(path)) return `The project's .claude/settings.json denies edits to ${path}.`;
    return isInPaths(path) ? null : `${path} is outside what this role may change: ${paths?.join(', ')}.`;
  }

  return (tool, changes) => {
    const notices = Date.now() < warnAt ? [] : [deadlineNotice(deadlineAt)];
    if (budget !== undefined && !isFree(tool)) {
      if (++used > budget) {
        return { refusal: `All ${budget} tool calls are used. Checkpoint or submit now with the mcp__crewtab tools.` };
      }
      notices.push(`Tool call ${used} of ${budget}.`);
    }
    const refusal = changes.map(forbidden).find((fault) => fault !== null);
    return refusal === undefined ? { notice: notices.join(' ') } : { refusal };
  };
}
