// An issue's words as a task's. Anyone may have written them.
import { oneLine } from '../task/notices.ts';
import { fenced } from './sections.ts';

const JOINER: string = '\u2060';

/** Letters that show as nothing, or turn others round. */
export const withoutInvisible = (text: string): string =>
  text.replace(/[\u{E0000}-\u{E01EF}\u200B\u202A-\u202E\u2061-\u2069]/gu, '');

/** A title goes into a commit and a pull request, where GitHub acts on `@name`, `fixes #1` and `[skip ci]`. */
export function inertTitle(title: string): string {
  const live =
    /@(?=\w)|#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)|\[(?=(?:skip|no|ci|actions) \w+\])|skip-(?=checks:)/gi;
  return oneLine(oneLine(withoutInvisible(title), 180).replace(live, `$&${JOINER}`), 200) || 'Untitled';
}

/** As a code block, and short enough to leave the task room for its comments. */
export function issueBlock(text: string, mostLines = 1500): string {
  const lines = text
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n');
  const rest = lines.length > mostLines ? '\n\nThe rest is too long, and is left out.' : '';
  return text.trim() && fenced(lines.slice(0, mostLines).join('\n')) + rest;
}
