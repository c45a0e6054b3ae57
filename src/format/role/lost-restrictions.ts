// A role that lacks a restriction gets everything, so one that was meant and not understood must be an error.

import { fold, nearest, respell } from '../../team/nearest.ts';
import type { Slip } from '../../team/read-yaml.ts';
import type { Entry, RoleFile } from './frontmatter.ts';

const EXAMPLES: Record<string, string> = {
  tools: 'Read, Grep',
  disallowedTools: 'Bash',
  paths: '["docs/**"]',
  tool_budget: '10',
  maxTurns: '40',
  level: 'junior',
};

/** What other tools call these keys, by their folded spelling. The first match wins. */
const OTHER_NAMES: [RegExp, string][] = [
  [/^(dis|den|block|ban|forbid|exclud|no).*tools?$|^(deny|denied|disallow|disallowed)$/, 'disallowedTools'],
  [/^tools?(budget|limit|calls)|^maxtool/, 'tool_budget'],
  [/tools?$|^tools?(list|set|access)$|^(allow|allowed|permissions?)$/, 'tools'],
  [/paths?$/, 'paths'],
];

const STRAY = /^[ \t-]*([\w-]+)[ \t]*[:=]|^(\w+) /;

function example(key: string): string {
  return `Example: ${key}: ${EXAMPLES[key]}`;
}

/** For a key that crewtab does not know. */
export function misnamedRestriction({ key, line, text }: Entry): Slip | null {
  if (/^(permissionmode:plan|readonly:true)\b/.test(`${fold(key)}:${text.replace(/["'\s]/g, '').toLowerCase()}`)) {
    const help = ['Remove it, and list the tools that the role may use.', example('tools')];
    return { line, column: 1, message: `crewtab cannot enforce "${key}"`, help };
  }
  const meant = OTHER_NAMES.find(([name]) => name.test(fold(key)))?.[1] ?? nearest(key, Object.keys(EXAMPLES));
  if (meant === null) return null;
  const message = `unknown key "${key}", which would restrict nothing`;
  return { line, column: 1, message, help: [`Did you mean "${meant}"?`, example(meant)] };
}

/** Restrictions that are indented under another key, lack their colon, or lie outside the frontmatter. */
export function strayRestrictions(file: RoleFile, declared: string[]): Slip[] {
  const numbered = (text: string, first: number): [number, string][] =>
    text.split('\n').map((written, index) => [first + index, written]);
  const inside = (file.entries ?? []).flatMap(({ text, line }) => numbered(text, line).slice(1));
  // Below real frontmatter, a code block is an example and only a line that looks just like a key counts.
  const prose =
    file.entries === null ? file.body : file.body.replace(/^```.*?^```/gms, (code) => code.replace(/./g, ''));
  const outside = numbered(prose, file.bodyLine).filter(([, written]) => /^\w[\w-]*\s*[:=]/.test(written));
  return [...inside, ...outside].flatMap(([line, written]) => {
    const found = STRAY.exec(written);
    const word = found?.[1] ?? found?.[2] ?? '';
    // Where there is frontmatter, a capital marks a sentence.
    const key = file.entries !== null && /^[A-Z]/.test(word) ? null : respell(word, Object.keys(EXAMPLES));
    if (!key || declared.includes(key)) return [];
    const help = [
      'Write it unindented, between the two --- lines at the top. If it is prose, reword it.',
      example(key),
    ];
    return [{ line, column: written.search(/\w/) + 1, message: `"${key}" restricts nothing here`, help }];
  });
}
