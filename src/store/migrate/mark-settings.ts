import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../task/problem.ts';
import { readSettings } from '../../team/read-settings.ts';
import { TEAM_FORMAT, UPGRADE_HINT } from '../../team/settings.ts';
import { SETTINGS } from '../files/layout.ts';

/** The text with its format named, and every other byte as it was. `hint` is for clones that still run 0.1. */
export function markSettings(text: string, hint: boolean, unsynced: boolean = false): string {
  const before = readSettings(text).settings;
  const added = {
    ...(unsynced && { sync: false }),
    ...(hint && before?.[UPGRADE_HINT] === undefined && { [UPGRADE_HINT]: true }),
    format: TEAM_FORMAT,
  };
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const first = /^\uFEFF?( *)(?![\s#%]|---|\uFEFF)(?=.)/m.exec(text);
  const indent = first?.[1] ?? '';
  const at = (first?.index ?? 0) + (first?.[0].length ?? 0);
  const entries = Object.entries(added);
  const lines = entries.map(([key, value]) => `${key}: ${value}`).join(newline + indent) + newline;
  // At the end, no comment is parted from its key and no line changes its number.
  const marked = [
    `${text}${/[\r\n]$/.test(text) ? '' : newline}${indent}${lines}`,
    `${text.slice(0, at)}${lines}${indent}${text.slice(at)}`,
    text.replace(/^([^#\r\n]*?\{)/m, `$1${entries.map(([key, value]) => `"${key}": ${value}, `).join('')}`),
  ].find((candidate) => isDeepStrictEqual(readSettings(candidate).settings, { ...before, ...added }));
  if (marked !== undefined) return marked;
  throw new Refusal(`${SETTINGS} has no place where its format can be added`, [
    'Write it as plain YAML, with each top-level key on a line of its own.',
  ]);
}
