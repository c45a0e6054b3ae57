// Inside the sandbox, a CLI reaches its model and has its sign-in. The agent's shell, which that CLI starts, has neither.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../os/find-program.ts';
import { realPath } from '../../os/folders.ts';
import { shellWord } from '../../os/shell-word.ts';
import { innerArguments, type Rule, rulesFor } from '../sandbox/mounts.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Cli } from './cli.ts';
import type { Run } from './run.ts';
import { writeGiven } from './scripts.ts';

type Variables = Record<string, string>;

export interface ModelAccess {
  /** The CLI's environment, and what must change in it for a shell. */
  env: Variables;
  shell: { set: Variables; unset: string[] };
  /** A folder for what the CLI keeps while it runs. */
  folder: string;
  /** Where it keeps a sign-in of its own: the owner's folder if it uses theirs, or else `folder`. */
  signInFolder: string;
  /** All that holds a sign-in, a cloud's too. */
  signIns: string[];
  /** A script that runs this program as the agent's shell is run, with more rules for its files. */
  masked(program: string, rules?: Rule[]): string;
}

/** `hosts` are for the CLI's own tools. */
export async function openModelAccess(run: Run, sandbox: Sandbox, cli: Cli, hosts: string[]): Promise<ModelAccess> {
  const service = cli.service(run.env, sandbox.ownerHome);
  const folder = join(run.temp, 'cli');
  mkdirSync(folder);
  const signIns = service.signIns.map(([, path]) => realPath(path));
  sandbox.show('write', folder);
  for (const [access, path] of service.signIns) sandbox.show(access, path);

  // A subscription's token goes to its service untouched. An API key stays outside, where the relay adds it.
  const keyName = cli.keys.find((name) => run.env[name]);
  const relay = keyName && service.url ? await sandbox.relay(service.url, run.env[keyName] ?? '') : null;
  const proxy = await sandbox.admit([...(service.url && !relay ? [service.url] : []), ...service.others, ...hosts]);
  const inside = sandbox.environment(run.env);
  const kept = [...Object.keys(proxy), 'HOME', 'PATH'];
  const shell = {
    set: Object.fromEntries(kept.map((name) => [name, inside[name] ?? ''])),
    unset: [...cli.keys, ...cli.tokens, cli.urlVariable, ...service.secrets],
  };
  const masked: ModelAccess['masked'] = (program, rules = []) =>
    [
      '#!/bin/sh',
      `unset ${shell.unset.join(' ')}`,
      ...Object.entries(shell.set).map(([name, value]) => `export ${name}=${shellWord(value)}`),
      `exec ${[sandbox.program, ...innerArguments([...rules, ...rulesFor('none', signIns)]), '--', program].map(shellWord).join(' ')} "$@"\n`,
    ].join('\n');

  // The CLIs run git in the checkout themselves, and git runs whatever the checkout's settings name.
  const git = writeGiven(run.call, 'cli-bin/git', masked(findProgram('git', run.env) ?? 'git'));
  const env = {
    ...{ ...inside, ...proxy, HOME: sandbox.ownerHome, PATH: `${dirname(git)}:${inside.PATH}` },
    ...(relay && keyName && { [keyName]: relay.key, [cli.urlVariable]: relay.url }),
  };
  return { env, shell, folder, signInFolder: (service.url && signIns[0]) || folder, signIns, masked };
}
