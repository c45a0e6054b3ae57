// Deny rules in Claude Code's syntax, for what that CLI does not hold to them: a shell, and the other runners.
import { readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { globMatcher } from '../../team/globs.ts';
import { type Rule, rulesFor } from '../sandbox/mounts.ts';
import { EDIT_TOOLS, READ_TOOLS, type ToolRule } from './tools.ts';

/** Projects deny these to save tokens or to stop edits by hand. Their builds and installs still need them. */
export const MADE_BY_TOOLS: RegExp =
  /(^|\/)(\.git|node_modules|vendor|dist|build|out|target|coverage|\.next|\.?venv|__pycache__|[^/]*[.-]lock(\.\w+)?|go\.sum)(\/|$)/;

/** Whether a rule for one of these tools names a path, which is given from `cwd`. Null if there is no such rule. */
export function pathMatcher(rules: ToolRule[], tools: string[], cwd: string): ((path: string) => boolean) | null {
  const patterns = rules.flatMap(({ name, pattern }) => {
    if (pattern === null || !tools.includes(name)) return [];
    // As in .gitignore, a bare name matches at any depth.
    return /\/./.test(pattern) ? relative(cwd, resolve(cwd, pattern)) : `**/${pattern}`;
  });
  return patterns.length === 0 ? null : globMatcher(patterns);
}

function matching(cwd: string, matches: (path: string) => boolean, folder: string = ''): string[] {
  return readdirSync(join(cwd, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [];
    if (matches(path)) return join(cwd, path);
    return entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name) ? matching(cwd, matches, path) : [];
  });
}

/** The sandbox's rules for what is in `cwd` now, of the paths that these deny. */
export function deniedMounts(rules: ToolRule[], cwd: string, spared?: RegExp): Rule[] {
  const denied = (tools: string[]): string[] => {
    const matches = pathMatcher(rules, tools, cwd);
    return matches === null ? [] : matching(cwd, matches).filter((path) => !spared?.test(relative(cwd, path)));
  };
  return [...rulesFor('read', denied(EDIT_TOOLS)), ...rulesFor('none', denied(READ_TOOLS))];
}

/** The rule, such as `Bash(git push:*)`, that denies one of the commands in this line. */
export function denialOf(rules: ToolRule[], line: string): ToolRule | undefined {
  const commands = line.split(/[;&|\n()`]+/).map((command) =>
    command
      .trim()
      .replace(/^(\w+=\S* +)+/, '')
      .replace(/\s+/g, ' '),
  );
  return rules.find(({ name, pattern }) => {
    if (name !== 'Bash' || pattern === null) return false;
    const stem = pattern.replace(/[ :]\*$/, '');
    const source = stem.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '.*');
    return commands.some((command) => new RegExp(`^${source}${stem === pattern ? '' : '( .*)?'}$`).test(command));
  });
}
