import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { identity } from '../../forge/project-git.ts';
import { realPath } from '../../os/folders.ts';
import { agentIdentity } from '../../task/actor.ts';
import type { AgentCall } from '../agent-call.ts';
import { givenIn, tempIn } from '../sandbox/folders.ts';
import { shimOf } from './scripts.ts';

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
  return join(givenIn(call.dir), 'notice.txt');
}

export function sessionEnvironment(
  call: AgentCall,
  owner: Record<string, string>,
  temp: string,
  deadlineAt: number,
  token: string | undefined,
): Record<string, string> {
  const { name } = call.role;
  const env = {
    ...call.variables,
    ...owner,
    ...(call.mode === 'work' && Object.fromEntries([workMark(call.root, call.task ?? '')])),
    TMPDIR: tempIn(temp),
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
    ZDOTDIR: givenIn(call.dir),
  };
  if (call.reports === null) return env;
  const PATH = `${dirname(shimOf(call))}:${owner.PATH ?? '/usr/bin:/bin'}`;
  return { ...env, PATH, ...(token !== undefined && { CREWTAB_TOKEN: token }) };
}
