// A known agent runs from a folder of its own, with a link to the owner's sign-in and nothing else of theirs.
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { findProgram } from '../../../os/find-program.ts';
import { shellWord } from '../../../os/shell-word.ts';
import { Refusal } from '../../../task/problem.ts';
import type { Cli } from '../cli.ts';
import { openModelAccess } from '../model-access.ts';
import type { Run } from '../run.ts';
import { writeGiven } from '../scripts.ts';
import type { Profile } from './profile.ts';

export interface OwnHome extends Pick<Profile, 'env' | 'asShell'> {
  folder: string;
  /** The agent's shell, which is called bash. */
  shell: string;
  signIns: string[];
  write(name: string, text: string): string;
  /** Returns the link. */
  link(name: string, target: string): string;
}

export const ownersHome = (env: Record<string, string | undefined>): string => env.HOME ?? homedir();

/** The shell has none of `cli`'s keys and secrets. `hosts` are for the agent's own tools. */
export async function openOwnHome(run: Run, cli: Cli, hosts: string[]): Promise<OwnHome> {
  const { call, sandbox } = run;
  if (sandbox?.nests === false) {
    throw new Refusal(`Only Linux's sandbox can hold ${cli.program}.`, [
      'Give the role sandbox: off, or a worker on Linux.',
    ]);
  }
  const access = sandbox && (await openModelAccess(run, sandbox, cli, hosts));
  const folder = access?.folder ?? join(run.temp, 'cli');
  const service = cli.service(run.env, ownersHome(run.env));
  const hidden = [...cli.keys, ...service.secrets];
  const restored = Object.entries(run.env).filter(([name]) => /^(HOME|PATH|XDG_\w+)$/.test(name));
  const unmasked = (program: string): string =>
    [
      `#!/bin/sh\nunset ${hidden.join(' ')}`,
      ...restored.map(([name, value]) => `export ${name}=${shellWord(value)}`),
      `exec ${shellWord(program)} "$@"\n`,
    ].join('\n');
  const asShell = (program: string): string =>
    writeGiven(call, `shell/${basename(program)}`, access?.masked(program, [['none', folder]]) ?? unmasked(program));

  function place(name: string): string {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    return join(folder, name);
  }
  return {
    ...{ folder, asShell, env: access?.env ?? run.env },
    shell: asShell(findProgram('bash', run.env) ?? '/bin/bash'),
    signIns: access?.signIns ?? service.signIns.map(([, path]) => path),
    write(name, text): string {
      writeFileSync(place(name), text);
      return place(name);
    },
    link(name, target): string {
      if (existsSync(target)) symlinkSync(target, place(name));
      return place(name);
    },
  };
}
