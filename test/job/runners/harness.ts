// A team folder with a project's checkout in it, and one call of a real runner against a scripted API.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { performReports } from '../../../src/engine/session/perform-reports.ts';
import type { AgentCall, AgentEvent } from '../../../src/job/agent-call.ts';
import { runAgent } from '../../../src/job/run-agent.ts';
import { noRegistries } from '../../../src/job/sandbox/registries.ts';
import { roleSchema } from '../../../src/team/role.ts';
import { git, makeRepository, scratch, TOOLS_BIN, writeFiles } from '../../support/scratch.ts';
import type { Script } from '../../support/scripted-api.ts';
import { scriptedChatApi } from '../../support/scripted-chat-api.ts';
import { scriptedGeminiApi } from '../../support/scripted-gemini-api.ts';
import { scriptedMessagesApi } from '../../support/scripted-messages-api.ts';
import { scriptedResponsesApi } from '../../support/scripted-responses-api.ts';

export const PATH = [TOOLS_BIN, dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(':');

export const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');
export const ofType = (events, type: string) => events.filter((event) => event.type === type);

export const makeRole = (frontmatter = {}) => ({ ...roleSchema.parse(frontmatter), name: 'sage', prompt: '' });

export const reportsBy = (...args: string[]) =>
  performReports({ argv: [process.execPath, ...args], token: 'the-token' }, '/');

export function makeTeam(folder = 'team') {
  const top = scratch();
  const root = join(top, folder);
  const cwd = join(root, '.crewtab/worktrees/TASK-1');
  const project = makeRepository(join(top, 'project'), { 'README.md': 'A project.\n' });
  git(top, 'clone', '--shared', project, cwd);
  writeFiles(root, { '.env': 'SLACK_BOT_TOKEN=dotenv-secret\n', 'queues/sage/TASK_QUEUE.md': 'The queue.\n' });
  writeFiles(top, { 'home/.keep': '' });
  const record = join(root, 'queues/reports');
  const call: AgentCall = {
    mode: 'work',
    runner: 'claude-code',
    model: 'a-model',
    role: makeRole(),
    task: 'TASK-1',
    auth: 'api-key',
    sandbox: 'auto',
    root,
    cwd,
    dir: join(root, '.crewtab/run/sessions/one'),
    system: 'You are sage.',
    prompt: 'Write the article.',
    answerSchema: null,
    ownerEnv: { PATH, HOME: join(top, 'home') },
    passEnv: [],
    variables: {},
    reports: reportsBy(join(import.meta.dirname, 'fake-crewtab.mjs'), record),
    bounds: {
      ...{ write: [cwd], read: [join(project, '.git/objects')], hidden: [root, project], home: null },
      ...{ hosts: [], ports: [], registries: noRegistries() },
    },
    protect: { write: [join(root, 'queues')], read: [join(root, '.env')] },
    budgetUsd: 10,
    price: null,
    deadlineMs: 60_000,
    stallMs: 60_000,
  };
  const events: AgentEvent[] = [];
  const stop = new AbortController();

  async function run(changes: Partial<AgentCall> = {}) {
    const ownerEnv = { ...call.ownerEnv, ...changes.ownerEnv };
    const bounds = { ...call.bounds, ...changes.bounds };
    const hooks = { onEvent: (event: AgentEvent) => void events.push(event), signal: stop.signal };
    return { ...(await runAgent({ ...call, ...changes, ownerEnv, bounds }, hooks)), events };
  }

  /** `results` is what the agent's tool calls returned to it. */
  async function runCli(cli: Cli, script: Script, changes: Partial<AgentCall> = {}) {
    const api = await cli.serve(script);
    const ownerEnv = { ...api.env, CLAUDE_CODE_MAX_RETRIES: '1', ...changes.ownerEnv };
    const result = await run({ runner: cli.runner, model: cli.model, ...changes, ownerEnv });
    return { ...result, requests: api.requests, results: api.requests.at(-1)?.results ?? [] };
  }

  const reports = () => (existsSync(record) ? readFileSync(record, 'utf8').trimEnd().split('\n') : []);
  return { top, root, cwd, project, call, events, stop, run, runCli, reports };
}

/** Moves the wall clock on for the rest of the test. Timers keep their pace. */
export function skipAhead(ms: number) {
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + ms);
  onTestFinished(() => clock.mockRestore());
}

/** Moves the clock of stalls and deadlines on, in steps too short to be taken for a machine's sleep. */
export function skipAwake(ms: number) {
  const now = performance.now.bind(performance);
  let skipped = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => {
    skipped = Math.min(ms, skipped + 4000);
    return now() + skipped;
  });
  onTestFinished(() => clock.mockRestore());
}

export const TRIAGE = {
  mode: 'triage',
  task: null,
  reports: null,
  answerSchema: {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    properties: { actions: { type: 'array' } },
  },
} as const;

export const report = (tool: string) => ({ name: `mcp__crewtab__${tool}`, input: {} });

export const claudeCode = {
  runner: 'claude-code' as const,
  model: 'claude-sonnet-4-6',
  serve: scriptedMessagesApi,
  shell: (command: string) => ({ name: 'Bash', input: { command } }),
  write: (path: string) => ({ name: 'Write', input: { file_path: path, content: 'Written.\n' } }),
  answer: (value: unknown) => ({ calls: [{ name: 'StructuredOutput', input: value }] }),
};

export const codex = {
  runner: 'codex' as const,
  model: 'gpt-5.5',
  serve: scriptedResponsesApi,
  shell: (cmd: string) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
  write: (path: string) => ({
    name: 'apply_patch',
    input: `*** Begin Patch\n*** Add File: ${path}\n+Written.\n*** End Patch`,
  }),
  answer: (value: unknown) => ({ text: JSON.stringify(value) }),
};

export const gemini = {
  runner: 'gemini' as const,
  model: 'gemini-2.5-pro',
  serve: scriptedGeminiApi,
  shell: (command: string) => ({ name: 'run_shell_command', input: { command } }),
  write: (path: string) => ({ name: 'write_file', input: { file_path: path, content: 'Written.\n' } }),
  read: (path: string) => ({ name: 'read_file', input: { file_path: path } }),
  answer: codex.answer,
};

export const opencode = {
  runner: 'opencode' as const,
  model: 'local/coder',
  serve: scriptedChatApi,
  shell: (command: string) => ({ name: 'bash', input: { command, description: 'A command' } }),
  write: (filePath: string) => ({ name: 'write', input: { filePath, content: 'Written.\n' } }),
  read: (filePath: string) => ({ name: 'read', input: { filePath } }),
  answer: codex.answer,
};

export type Cli = typeof claudeCode | typeof codex | typeof gemini | typeof opencode;
export const CLIS = [claudeCode, codex];
