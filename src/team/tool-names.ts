import { nearest, respell } from './nearest.ts';
import { splitList } from './split-list.ts';

const because = (why: string, names: string): [string, string][] => names.split(' ').map((name) => [name, why]);

/** Claude Code's tools that no session is given, each with the reason. */
export const IDLE_TOOLS: Map<string, string> = new Map([
  ...because('A session is offered the skills without it, and reads them as files.', 'Skill SlashCommand'),
  ...because(
    'Nobody watches a session. An agent asks with block or tell.',
    'AskUserQuestion EnterPlanMode ExitPlanMode PushNotification SendUserMessage SendUserFile Artifact',
  ),
  ...because(
    'A session ends with its task. Give a task a Repeat instead.',
    'CronCreate CronDelete CronList ScheduleWakeup RemoteTrigger',
  ),
  ...because('A task already has a checkout of its own.', 'EnterWorktree ExitWorktree'),
]);

/** Claude Code's own. It ignores any other spelling in silence. */
export const TOOLS: string[] = [
  ...`Agent Bash BashOutput Edit Glob Grep KillBash KillShell ListAgents ListMcpResourcesTool LS LSP Monitor MultiEdit
  NotebookEdit NotebookRead PowerShell Read ReadMcpResourceDirTool ReadMcpResourceTool ReadNotifications RefreshMcpTools
  ReportFindings SendMessage Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete
  TodoRead TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write`.split(/\s+/),
  ...IDLE_TOOLS.keys(),
];

/** `docs`, for `mcp__docs` and `mcp__docs__search`. Null for a tool of no MCP server. */
export function serverOf(tool: string): string | null {
  return tool.startsWith('mcp__') ? (tool.split('__')[1] ?? '') : null;
}

const RULE = /^([\w.*-]+)(\(.*\))?$/s;

/** Each tool or rule of a list, with a known tool's name in its proper case. */
export function readTools(text: string): string[] {
  return splitList(text, /[,\s]/).map((rule) => rule.replace(/^[\w-]+/, (name) => respell(name, TOOLS) ?? name));
}

export interface ToolDoubt {
  message: string;
  help: string[];
  /** `unknown` may be a tool that is newer than this list. */
  kind: 'unreadable' | 'misspelt' | 'unknown';
}

export function doubtTool(rule: string): ToolDoubt | null {
  const name = RULE.exec(rule)?.[1];
  if (name === undefined) {
    const help = ['Separate tools with commas, and close each bracket.', 'Example: Read, Bash(git diff:*)'];
    return { message: `cannot read the tool "${rule}"`, help, kind: 'unreadable' };
  }
  if (TOOLS.includes(name) || name.startsWith('mcp__')) return null;
  const near = nearest(name, TOOLS);
  const help = near === null ? 'Check its spelling. An MCP tool is mcp__<server>__<tool>.' : `Did you mean "${near}"?`;
  return {
    message: `unknown tool "${name}"`,
    help: [help],
    kind: near === null && /^[A-Z]/.test(name) ? 'unknown' : 'misspelt',
  };
}
