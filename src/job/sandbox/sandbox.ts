// sandbox/: the one sandbox round an agent, a setup or the checks. It may import forge/, os/ and the pure layers.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readText, writeAtomically } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { Refusal } from '../../task/problem.ts';
import type { SandboxChoice } from '../../team/values.ts';
import { SANDBOX_MEND, sandboxFault, sandboxProgram, trialFault } from './availability.ts';
import { entryScript } from './entry.ts';
import { givenIn, tempIn } from './folders.ts';
import { type Access, bubblewrapArguments, layOut, type Rule, rulesFor } from './mounts.ts';
import { type Destinations, type Network, openNetwork } from './network.ts';
import { keepRefusals, type Refusals } from './refusals.ts';
import { seatbeltArguments } from './seatbelt.ts';
import { toolSettings } from './tool-settings.ts';
import { managerVariables, testBrowsers, toolchains } from './toolchains.ts';
import { CA_FILES } from './upstream.ts';

type Variables = Record<string, string>;

/** What one job may reach. */
export interface Bounds extends Destinations {
  write: string[];
  read: string[];
  /** Kept from it even inside what it sees, such as a team in /opt. */
  hidden: string[];
  /** Its HOME, with its package caches: one of `write`. Null for one that lasts no longer than the call. */
  home: string | null;
}

export interface Place {
  /** The job's private folder. */
  dir: string;
  /** An empty folder that is removed afterwards. Sockets go here, as their paths must be short. */
  temp: string;
  ownerEnv: Record<string, string | undefined>;
  warn(text: string): void;
}

export interface Sandbox extends Pick<Network, 'admit' | 'relay'> {
  /** bubblewrap or Seatbelt. Only bubblewrap gives a job its own loopback, and lets it start a sandbox inside. */
  program: string;
  nests: boolean;
  bounds: Bounds;
  home: string;
  ownerHome: string;
  refusals: Refusals;
  rules(): Rule[];
  show(access: Access, ...paths: string[]): void;
  /** The owner's variables as a process inside must have them. */
  environment(env: Variables): Variables;
  /** The words to put before a command. Call it when all is shown and admitted. */
  enter(): string[];
  close(): void;
}

/** They lead to the owner's own folders or proxy, where the job cannot go. */
const OWNERS_ONLY: RegExp = /^(XDG_\w+_HOME|CARGO_HOME|GOPATH|PNPM_HOME|all_proxy|ALL_PROXY)$/;

/** Whether a job with this choice gets the sandbox. It throws if the job may not start. */
export function isSandboxed(choice: SandboxChoice, { ownerEnv, warn }: Pick<Place, 'ownerEnv' | 'warn'>): boolean {
  if (choice === 'off') return false;
  const fault = sandboxFault(ownerEnv);
  if (fault === null) return true;
  if (choice === 'required') throw new Refusal(`The sandbox is required, but ${fault}.`, SANDBOX_MEND);
  warn(`This runs with no sandbox: ${fault}. ${SANDBOX_MEND[0]}`);
  return false;
}

export async function openSandbox(bounds: Bounds, { dir, temp, ownerEnv, warn }: Place): Promise<Sandbox> {
  const given = givenIn(dir);
  const program = sandboxProgram(ownerEnv) ?? 'bwrap';
  const nests = process.platform === 'linux';
  const ownerHome = realPath(ownerEnv.HOME ?? homedir());
  const home = bounds.home ?? join(tempIn(temp), 'home');
  for (const folder of [given, home]) mkdirSync(folder, { recursive: true });
  const kept = [ownerHome, realPath(homedir()), ...bounds.hidden, ...bounds.registries.hidden].filter(
    (folder) => folder !== '/',
  );
  const links = Object.fromEntries(testBrowsers(ownerHome).map((path) => [path, join(ownerHome, path)]));
  const wanted: Rule[] = [
    ...rulesFor('read', [...toolchains(ownerEnv, ownerHome), ...Object.values(links), program]),
    ...rulesFor(
      'read',
      [...CA_FILES, 'SSL_CERT_DIR'].flatMap((name) => ownerEnv[name] || []),
    ),
    ...rulesFor('none', kept),
    ...rulesFor('read', [...bounds.read, given, temp]),
    ...rulesFor('write', [...bounds.write, tempIn(temp)]),
  ];
  let laidOut: Rule[] | null = null;
  const rules = (): Rule[] =>
    (laidOut ??= nests ? layOut(wanted) : wanted.map(([access, path]) => [access, realPath(path)]));
  const refusals = keepRefusals({ rules, kept, bridged: (port) => !nests || network.bridges.has(port) }, warn);
  const network: Network = await openNetwork(bounds, { sockets: temp, env: ownerEnv, refuse: refusals.host });

  const tools = toolSettings(bounds.registries, home, network.proxy);
  const certificates = [network.certificate, ...bounds.registries.ca].filter(Boolean);
  const trust: Variables = certificates.length === 0 ? {} : { NODE_EXTRA_CA_CERTS: join(given, 'certificates.pem') };
  if (trust.NODE_EXTRA_CA_CERTS) {
    const own = (ownerEnv.NODE_EXTRA_CA_CERTS && readText(ownerEnv.NODE_EXTRA_CA_CERTS)) || '';
    writeAtomically(trust.NODE_EXTRA_CA_CERTS, [...certificates, own].join('\n'));
    // With a cafile of its own, npm trusts nothing else.
    if (bounds.registries.ca.length > 0) trust.npm_config_cafile = trust.NODE_EXTRA_CA_CERTS;
  }

  return {
    ...{ program, nests, bounds, home, ownerHome, refusals, rules },
    ...{ admit: network.admit, relay: network.relay, close: network.close },
    show(access, ...paths): void {
      wanted.push(...rulesFor(access, paths));
      laidOut = null;
    },
    environment: (env) => ({
      ...{ ...bounds.registries.variables, ...tools.variables },
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !OWNERS_ONLY.test(name))),
      ...{ ...managerVariables(ownerEnv, ownerHome), ...network.variables, ...trust },
      ...{ HOME: home, TMPDIR: tempIn(temp) },
    }),
    enter(): string[] {
      const walls = nests
        ? [program, ...bubblewrapArguments(rules()), '--']
        : [program, ...seatbeltArguments(rules(), temp)];
      // A mount that fails would otherwise look like the failure of the job's own command.
      const fault = trialFault(walls);
      if (fault !== null) throw new Refusal(`The sandbox could not start: ${fault}`);
      const versions = readText(join(ownerHome, '.tool-versions'));
      const files = { ...tools.files, ...(versions && { '.tool-versions': versions }) };
      const script = join(given, 'entry.cjs');
      writeAtomically(script, entryScript({ bridges: [...network.bridges], home, files, links }));
      return [...walls, process.execPath, script];
    },
  };
}
