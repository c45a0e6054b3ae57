// Being installed is not enough: containers and some distributions forbid the namespaces that a sandbox needs.
import { spawnSync } from 'node:child_process';
import { findProgram } from '../../os/find-program.ts';
import { shortMemory } from '../../os/short-memory.ts';
import { bubblewrapArguments, innerArguments, layOut } from './mounts.ts';
import { SEATBELT } from './seatbelt.ts';

type Environment = Record<string, string | undefined>;

export const SANDBOX_MEND: string[] = [
  'Install bubblewrap, and allow user namespaces: docs/sandbox.md says how, for Ubuntu and for containers.',
  'To run with no sandbox, set sandbox: off in crewtab.yaml or in a role.',
];

export function sandboxProgram({ PATH = '/usr/bin:/bin' }: Environment): string | null {
  return findProgram(process.platform === 'darwin' ? SEATBELT : 'bwrap', { PATH });
}

/** Why a shell does not start after these words, or null if it does. */
export function trialFault([program = '', ...args]: string[]): string | null {
  const options = { env: {}, cwd: '/', timeout: 20_000 };
  const { status, stderr } = spawnSync(program, [...args, '/bin/sh', '-c', ':'], options);
  return status === 0 ? null : `${program} fails: ${String(stderr ?? '').trim()}`;
}

const recall = shortMemory<string | null>((fault) => fault === null);

/** Why there is no sandbox on this machine, or null if there is one. */
export function sandboxFault(env: Environment): string | null {
  const { platform } = process;
  if (platform !== 'linux' && platform !== 'darwin') return `there is none for ${platform}`;
  const program = sandboxProgram(env);
  if (program === null) return `${platform === 'linux' ? 'bwrap' : SEATBELT} is not on PATH`;
  return recall([program], () => {
    if (platform === 'darwin') return trialFault([program, '-p', '(version 1)(allow default)']);
    // One inside another, as an agent's shell is.
    const outer = bubblewrapArguments(layOut([['read', program]]));
    return trialFault([program, ...outer, '--', program, ...innerArguments([]), '--']);
  });
}
