// Runs a program with only some of the disk: under bubblewrap on Linux, and Seatbelt on macOS.
import { existsSync, realpathSync, statSync } from 'node:fs';

type Access = 'write' | 'read' | 'none';
type Rule = [access: Access, path: string];

function bubblewrap(rules: Rule[], program: string): string[] {
  const mount = ([access, path]: Rule): string[] => {
    if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
    return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  };
  const base = '--ro-bind / / --dev /dev --proc /proc --unshare-pid --die-with-parent'.split(' ');
  return [program, ...base, ...rules.flatMap(mount), '--'];
}

function seatbelt(rules: Rule[]): string[] {
  const verbs = { write: 'allow file-write*', read: 'deny file-write*', none: 'deny file-read* file-write*' };
  const all: Rule[] = [['read', '/'], ['write', '/dev'], ...rules];
  const profile = all.map(([access, path]) => `(${verbs[access]} (subpath ${JSON.stringify(path)}))`);
  return ['/usr/bin/sandbox-exec', '-p', `(version 1)(allow default)${profile.join('')}`];
}

/** The words to put before a command. A later rule wins, and all that no rule names is read-only. */
export function confinement(wanted: [access: Access, paths: string[]][], bwrap: string): string[] {
  const rules = wanted.flatMap(([access, paths]) =>
    paths.filter((path) => existsSync(path)).map((path): Rule => [access, realpathSync(path)]),
  );
  return process.platform === 'darwin' ? seatbelt(rules) : bubblewrap(rules, bwrap);
}
