// macOS has no namespaces. Seatbelt denies paths in place, and a job shares the machine's loopback.
import { byDepth, type Rule } from './mounts.ts';

export const SEATBELT: string = '/usr/bin/sandbox-exec';

/** `mktemp` and the compilers write to /var/folders, whatever TMPDIR says. */
export const MAC_WRITABLE: string[] = ['/dev', '/private/tmp', '/private/var/folders'];

const VERBS: Record<Rule[0], string[]> = {
  write: ['allow file-read* file-write*'],
  read: ['allow file-read*', 'deny file-write*'],
  none: ['deny file-read* file-write*', 'allow file-read-metadata'],
};

/** `sockets` is the one folder whose Unix sockets the job may use. In a profile, the last rule that matches decides. */
export function seatbeltArguments(rules: Rule[], sockets: string): string[] {
  const under = (path: string): string => `(subpath ${JSON.stringify(path)})`;
  const profile = [
    '(version 1)(allow default)(deny file-write*)',
    ...MAC_WRITABLE.map((path) => `(allow file-write* ${under(path)})`),
    ...byDepth(rules).flatMap(([access, path]) => VERBS[access].map((verbs) => `(${verbs} ${under(path)})`)),
    '(deny network-outbound)(allow network-outbound (remote ip "localhost:*"))',
    `(allow network-outbound (remote unix-socket ${under(sockets)}))`,
  ];
  return ['-p', profile.join('')];
}
