import * as z from 'zod/mini';
import { readDuration } from '../task/time.ts';
import { about, hosts, runner, sandboxChoice, strings, variableNames, whole, workerLabel } from './values.ts';

const fallback = z.strictObject({
  runner: about(z.optional(runner), "Left out: the role's own runner.", 'codex'),
  model: about(z.optional(z.string()), "Left out: the role's own model.", 'sonnet'),
});

const CADENCES: Map<string, string> = new Map(
  Object.entries({ hourly: '1h', daily: '1d', weekly: '1w', monthly: '30d' }),
);
const readCadence = (text: string): number => readDuration(CADENCES.get(text.trim().toLowerCase()) ?? text) ?? 0;
const cadence = z.pipe(
  z.string().check(z.refine((text) => readCadence(text) > 0, 'a time with its unit, such as 3d, or daily or weekly')),
  z.transform(readCadence),
);

const directive = z.strictObject({
  do: about(z.string().check(z.minLength(1), z.maxLength(2000)), 'What to see to.', 'Find content gaps'),
  every: about(cadence, 'How often.', '1w'),
});

const textByName = z.record(z.string(), z.string());

/** As in Claude Code's .mcp.json. With no command and no url, it stands for the server of its name in that file. */
export const mcpServer = z.object({
  type: about(z.optional(z.string()), 'With a url: `http`, or `sse` for Claude Code only.', 'http'),
  command: about(z.optional(z.string()), 'The program to start, in the sandbox.', 'npx'),
  args: about(z.optional(strings), 'Its arguments.', ['docs-mcp']),
  env: about(z.optional(textByName), 'Its variables.', { LOG: 'quiet' }),
  url: about(z.optional(z.string()), 'In place of a command.', 'https://docs.example.com/mcp'),
  headers: about(z.optional(textByName), 'Sent to the url.', { 'X-Team': 'site' }),
});
export type McpServer = z.infer<typeof mcpServer>;

/** A role's frontmatter: Claude Code's agent-file keys, then crewtab's own. */
export const roleSchema = z.object({
  description: about(z._default(z.string(), ''), 'What this agent is for, in a sentence.', 'Writes the articles.'),
  tools: about(z.optional(strings), 'The only tools that it has. Left out: every default tool.', ['Read', 'Grep']),
  disallowedTools: about(z._default(strings, []), 'Tools that it never has.', ['Bash']),
  model: about(z.optional(z.string()), "Left out, or `inherit`: the team's work model.", 'sonnet'),
  maxTurns: about(z.optional(whole), 'The most model turns in one session.', 40),
  skills: about(z._default(strings, []), 'Skills whose whole text its sessions start with.', ['house-style']),
  mcpServers: about(
    z._default(z.record(z.string(), mcpServer), {}),
    'MCP servers for its sessions. A bare name is looked up in `.mcp.json`.',
    { docs: { command: 'npx', args: ['docs-mcp'] } },
  ),
  level: about(
    z._default(z.enum(['junior', 'engineer', 'senior']), 'engineer'),
    'A junior never merges alone, an engineer merges tier 1 alone, and a senior also stands in as reviewer.',
    'engineer',
  ),
  role: about(z.optional(z.string()), 'A name that agents of one kind share. A task may be given to it.', 'coder'),
  sessions: about(z._default(whole, 1), 'How many sessions it may have at once, within the `limits`.', 3),
  runner: about(z.optional(runner), "The program that runs this agent. Left out: the team's.", 'codex'),
  fallback: about(z.optional(fallback), 'What takes over during a rate or usage limit.', { model: 'sonnet' }),
  paths: about(z.optional(strings), "Globs of what it may change, from the project's root. Left out: anything.", [
    'docs/**',
  ]),
  tool_budget: about(z.optional(whole), 'The most tool calls in one session. Reporting to crewtab is free.', 10),
  env: about(z._default(variableNames, []), 'Variables that its sessions get beyond the allow-list.', ['NPM_TOKEN']),
  sandbox: about(
    z.optional(sandboxChoice),
    "For its sessions, and the setup and checks of its work. Left out: the team's.",
    'off',
  ),
  network: about(z._default(hosts, []), "Hosts that its sessions may reach, besides the project's.", [
    'docs.example.com',
  ]),
  runs_on: about(
    z.optional(workerLabel),
    "The label of the workers that run its sessions and checks. It wins over a project's.",
    'big',
  ),
  directives: about(z._default(z.array(directive), []), 'Standing orders, from which its heartbeat queues work.', [
    { do: 'Find content gaps', every: '1w' },
  ]),
  watch: about(z._default(strings, []), 'Shell commands that each heartbeat runs. A new failure is triaged.', [
    './scripts/bot-is-alive.sh',
  ]),
});

export type Role = z.infer<typeof roleSchema> & { name: string; prompt: string };
