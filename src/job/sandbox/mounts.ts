// What a job sees of the disk, as a list of rules, and those rules as bubblewrap's arguments.
import { existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { realPath } from '../../os/folders.ts';

export type Access = 'write' | 'read' | 'none';
export type Rule = [access: Access, path: string];

/** Nothing else is there, so no folder with a socket or another project in it needs to be known. */
export const SYSTEM: string[] = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/snap', '/sys'],
  ...['/var/cache/fontconfig', '/nix/store', '/nix/var/nix/profiles', '/gnu/store', '/run/current-system'],
];
/** A team that runs as root could read these. */
const SYSTEM_SECRETS: string[] = [
  ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssh', '/etc/ssl/private'],
];

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(folder.replace(/\/?$/, '/'));

export const rulesFor = (access: Access, paths: string[]): Rule[] => paths.map((path) => [access, path]);

/** The rule for the nearest folder decides, and of two for one path the later. */
export function accessTo(path: string, rules: Rule[]): Access {
  return byDepth(rules).findLast(([, folder]) => isWithin(path, folder))?.[0] ?? 'none';
}

export function byDepth(rules: Rule[]): Rule[] {
  return rules.toSorted(([, one], [, other]) => one.split('/').length - other.split('/').length);
}

/** The system's rules, then those given, without any that would change nothing. */
export function layOut(given: Rule[]): Rule[] {
  const all = [...rulesFor('read', SYSTEM), ...rulesFor('none', SYSTEM_SECRETS), ...given];
  const needed: Rule[] = [];
  const real = all.flatMap(([access, path]): Rule[] => {
    if (!existsSync(path)) return [];
    // A link to a toolchain must work under both names.
    return access === 'read' ? rulesFor(access, [path, realPath(path)]) : [[access, realPath(path)]];
  });
  const last = new Map(real.map(([access, path]) => [path, access]));
  for (const [path, access] of [...last].sort(([one], [other]) => one.split('/').length - other.split('/').length)) {
    if (path !== '/' && accessTo(path, needed) !== access) needed.push([access, path]);
  }
  return needed;
}

/** `rules` are in order of depth. A hidden folder is sealed last, because there may be mounts to make in it. */
function mountArguments(rules: Rule[]): string[] {
  const sealed: string[] = [];
  const mounts = rules.flatMap(([access, path]) => {
    if (SYSTEM.includes(path) && lstatSync(path).isSymbolicLink()) return ['--symlink', readlinkSync(path), path];
    if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
    if (!statSync(path).isDirectory()) return ['--ro-bind', '/dev/null', path];
    sealed.push('--remount-ro', path);
    return ['--tmpfs', path];
  });
  return [...mounts, ...sealed];
}

/** Root would otherwise keep the right to undo the mounts. It needs this one to start a sandbox inside. */
const NO_RIGHTS: string[] = ['--cap-drop', 'ALL', ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [])];

/** The arguments for a machine of the job's own: its processes, its loopback, its /tmp and what `rules` show. */
export function bubblewrapArguments(rules: Rule[]): string[] {
  // /tmp is writable, so a plain folder there could be renamed, and another put in the place of what is mounted in it.
  const tops = new Set(rules.flatMap(([, path]) => /^(\/(?:var\/)?tmp\/[^/]+)\//.exec(path)?.[1] ?? []));
  const pinned = [...tops].filter((top) => !rules.some(([, path]) => path === top));
  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--die-with-parent', ...NO_RIGHTS],
    ...['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', '--tmpfs', '/var/tmp'],
    ...mountArguments([...rulesFor('none', pinned), ...rules]),
    ...['--remount-ro', '/'],
  ];
}

/**
 * For a sandbox inside the job's, which shares its processes and its loopback. From a user namespace of its own, a
 * process cannot read the environment or the files of those outside it through /proc.
 */
export function innerArguments(rules: Rule[]): string[] {
  const present = rules.filter(([, path]) => existsSync(path));
  return ['--unshare-user', ...NO_RIGHTS, '--dev-bind', '/', '/', ...mountArguments(byDepth(present))];
}
