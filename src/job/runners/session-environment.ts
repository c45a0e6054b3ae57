import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { identity } from '../../forge/project-git.ts';
import { realPath } from '../../os/folders.ts';
import { agentIdentity } from '../../task/actor.ts';
import { Refusal } from '../../task/problem.ts';
import type { RunnerChoice } from '../../team/values.ts';
import type { AgentCall } from '../agent-call.ts';
import { allowedEnvironment } from '../environment.ts';
import { shimFolder, writeShim } from './scripts.ts';

export type Cli = Extract<RunnerChoice, string>;

/** For each CLI: the variables that may hold its API key, and those that set it up. */
export const VARIABLES: Record<Cli, { keys: string[]; own: string[] }> = {
  'claude-code': {
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    own: [
      ...['ANTHROPIC_BASE_URL', 'CLAUDE_CODE_OAUTH_TOKEN', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_MAX_RETRIES'],
      ...['CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', 'DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DO_NOT_TRACK'],
    ],
  },
  codex: { keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'], own: ['CODEX_HOME', 'OPENAI_BASE_URL', 'CODEX_CA_CERTIFICATE'] },
};

type Access = Pick<AgentCall, 'auth' | 'ownerEnv' | 'passEnv'>;

/** What a CLI gets from the owner. With `auth: login` it gets no key, even one that a role names: it would bill it. */
export function cliEnvironment(cli: Cli, { auth, ownerEnv, passEnv }: Access): Record<string, string> {
  const { keys, own } = VARIABLES[cli];
  const names = [...passEnv, ...own].filter((name) => !keys.includes(name));
  if (auth === 'login') return allowedEnvironment(ownerEnv, names);
  const key = keys.find((name) => ownerEnv[name]);
  if (key === undefined) {
    throw new Refusal(`auth is api-key, but ${keys.join(' or ')} is not set.`, ["Put the key in the team's .env."]);
  }
  return allowedEnvironment(ownerEnv, [...names.filter((name) => name !== 'CLAUDE_CODE_OAUTH_TOKEN'), key]);
}

function hostPart(call: AgentCall): Record<string, string> {
  if (typeof call.runner === 'string') return cliEnvironment(call.runner, call);
  return allowedEnvironment(call.ownerEnv, call.passEnv);
}

/** Marks the processes that work on a task, so that they can be found even if their record is lost. */
export function workMark(root: string, task: string): [name: string, value: string] {
  return [
    'CREWTAB_WORK_MARK',
    createHash('sha1')
      .update(`${realPath(root)}\0${task}`)
      .digest('hex'),
  ];
}

/** Appears when the deadline is near. */
export function noticeFile(call: AgentCall): string {
  return join(call.dir, 'notice.txt');
}

/** Also writes the `crewtab` that is first on this PATH. */
export function sessionEnvironment(call: AgentCall, temp: string, deadlineAt: number): Record<string, string> {
  const { name } = call.role;
  const owner = hostPart(call);
  const env = {
    ...owner,
    ...(call.mode === 'work' && Object.fromEntries([workMark(call.root, call.task ?? '')])),
    TMPDIR: temp,
    CREWTAB_MODE: call.mode,
    CREWTAB_AGENT: name,
    CREWTAB_TASK: call.task ?? '',
    CREWTAB_MODEL: call.model,
    CREWTAB_DEADLINE: String(Math.floor(deadlineAt / 1000)),
    CREWTAB_NOTICE_FILE: noticeFile(call),
    // Without it, git in a task's plain folder would find the team's repository above.
    GIT_CEILING_DIRECTORIES: dirname(call.checkout ?? call.cwd),
    ...identity(agentIdentity(name)),
    GIT_TERMINAL_PROMPT: '0',
    // Otherwise even `bash -c` reads ~/.bashrc, and zsh ~/.zshenv, with whatever secrets those export.
    SHLVL: '1',
    ZDOTDIR: call.dir,
  };
  if (call.crewtab === null) return env;
  writeShim(call, call.crewtab);
  return { ...env, CREWTAB_TOKEN: call.crewtab.token, PATH: `${shimFolder(call)}:${owner.PATH ?? '/usr/bin:/bin'}` };
}
