// What the sandbox kept from a job, in words that name the setting which would allow it.
import { type Address, isLoopback } from './hosts.ts';
import { accessTo, isWithin, type Rule } from './mounts.ts';

const MOST: number = 50;
const FILE_ERROR: RegExp = /ENOENT|EROFS|No such file|Read-only file system|does not exist/i;
const NO_ANSWER: RegExp = /ECONNREFUSED|Connection refused|Failed to connect/i;
const LOCAL_PORT: RegExp = /(?:localhost|127\.0\.0\.1|::1)\W{1,4}(?:port )?(\d{4,5})\b/g;

export interface Refusals {
  host(to: Address): string;
  /** The kernel tells nobody of a path or a port that is not there, so they are found in what a command printed. */
  readOutput(text: string): void;
  /** Those since the last call. */
  take(): string[];
}

/** `kept` is the folders that the job is known not to see, and `bridged` the ports that it has. */
export function keepRefusals(
  view: { rules(): Rule[]; kept: string[]; bridged(port: number): boolean },
  warn: (text: string) => void,
): Refusals {
  const told = new Set<string>();
  const fresh: string[] = [];

  function tell(text: string): string {
    if (told.has(text) || told.size >= MOST) return text;
    told.add(text);
    fresh.push(text);
    warn(text);
    return text;
  }

  const port = (number: number): string =>
    tell(
      `The sandbox has its own loopback. If port ${number} is a service of the machine, the owner can add it to the project's ports in crewtab.yaml.`,
    );

  function path(name: string, line: string): void {
    const access = accessTo(name, view.rules());
    if (access !== 'write' && /EROFS|Read-only/i.test(line)) {
      tell(
        `The sandbox refused a write to ${name}. Write in the working folder, $HOME or $TMPDIR: only sandbox: off allows more.`,
      );
    } else if (access === 'none' && view.kept.some((folder) => isWithin(name, folder))) {
      tell(`The sandbox does not show ${name}. The owner can add it to visible in crewtab.yaml.`);
    } else if (access === 'read' && /\bmkdir\b/.test(line)) {
      tell(`The sandbox refused a write to ${name}. Install tools in the working folder or $HOME, not globally.`);
    }
  }

  return {
    host: (to) =>
      isLoopback(to.host)
        ? port(to.port)
        : tell(
            `The sandbox refused ${to.host}. The owner can add it to network, in the project's settings or the role.`,
          ),
    readOutput(text): void {
      for (const line of text
        .slice(-100_000)
        .split('\n')
        .map((whole) => whole.slice(0, 1000))) {
        if (FILE_ERROR.test(line)) for (const [name] of line.matchAll(/(?<![\w./])\/[\w./@+-]+/g)) path(name, line);
        if (!NO_ANSWER.test(line)) continue;
        for (const [, number] of line.matchAll(LOCAL_PORT)) if (!view.bridged(Number(number))) port(Number(number));
      }
    },
    take: () => fresh.splice(0),
  };
}
