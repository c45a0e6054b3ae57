// CLAUDE.md, AGENTS.md and .claude/rules, with the files that they import.
import { posix } from 'node:path';
import { splitList } from '../../team/split-list.ts';
import { type BranchFiles, splitFront } from './branch-files.ts';

export interface Instructions {
  path: string;
  text: string;
  /** Globs, from the project's folder, of the files that they are for. Null is the whole project. */
  globs: string[] | null;
}

const INSTRUCTIONS: RegExp = /^(?:(.*?)\/)??(?:\.claude\/(rules\/.+\.md|CLAUDE\.md)|CLAUDE\.md|AGENTS\.md)$/;
const CODE: RegExp = /^ *(```|~~~).*?^ *\1|`[^`\n]*`/gms;
const IMPORT: RegExp = /(?<=^|\s)@((?:\\ |[^\s#])+)/g;
/** As far as Claude Code follows imports. */
const HOPS: number = 5;

/** `seen` has the texts that are given already: one file is often a link to the other, or imports it. */
async function withImports(
  files: BranchFiles,
  path: string,
  text: string,
  seen: Set<string>,
  hops: number,
): Promise<string> {
  if (seen.has(text)) return '';
  seen.add(text);
  const parts = [`## ${posix.relative(files.folder, path)}\n\n${text}`];
  for (const [, written = ''] of hops > 0 ? text.replace(CODE, '').matchAll(IMPORT) : []) {
    const target = posix.join(posix.dirname(path), written.replaceAll('\\ ', ' ').replace(/[.,;:)]+$/, ''));
    const imported = /^[/~]/.test(written) ? null : await files.read(target);
    if (imported && !imported.includes('\0'))
      parts.push(await withImports(files, target, imported.trim(), seen, hops - 1));
  }
  return parts.filter(Boolean).join('\n\n');
}

export async function readInstructions(files: BranchFiles): Promise<Instructions[]> {
  const found: Instructions[] = [];
  const given = new Set<string>();
  const byScope = new Map<string, Set<string>>();
  const depth = (path: string): number => path.split('/').length;
  for (const path of files.paths.filter((each) => INSTRUCTIONS.test(each)).sort((a, b) => depth(a) - depth(b))) {
    const [, folder = '.', inside = ''] = INSTRUCTIONS.exec(path) ?? [];
    const from = posix.relative(files.folder, folder);
    const isAbove = /^(\.\.\/?)*$/.test(from);
    if (!isAbove && from.startsWith('../')) continue;
    const whole = ((await files.read(path)) ?? '').trim();
    const rule = inside.startsWith('rules/') ? splitFront(whole) : null;
    const listed = [rule?.valueOf('paths') ?? []].flat().flatMap((item) => splitList(String(item)));
    // As in .gitignore, a bare name matches at any depth.
    const named = listed.map((glob) =>
      posix.relative(files.folder, posix.join(folder, glob.includes('/') ? glob : `**/${glob}`)),
    );
    const globs = named.length > 0 ? named : isAbove ? null : [`${from.replace(/[()[\]{}*?!]/g, '\\$&')}/**`];
    const seen = globs === null ? given : (byScope.get(globs.join()) ?? new Set(given));
    if (globs !== null) byScope.set(globs.join(), seen);
    const body = rule?.body ?? whole;
    const text = body && (await withImports(files, path, body, seen, HOPS));
    if (text) found.push({ path: posix.relative(files.folder, path), text, globs });
  }
  return found;
}
