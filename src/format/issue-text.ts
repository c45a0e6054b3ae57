// An issue's words as a task's. Anyone may have written them.
import { oneLine } from '../task/notices.ts';
import { fenced } from './sections.ts';

const JOINER: string = '\u2060';
const CODE_OR_COMMENT = /^```[^`\n]*\n[\s\S]*?^```|`[^`\n]+`|<!--[\s\S]*?(?:-->|(?![\s\S]))/gm;

/** Without the HTML comments and the invisible letters that a reader on GitHub does not see. */
export function asShown(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(CODE_OR_COMMENT, (found) => (found.startsWith('<') ? '' : found))
    .replace(/[\u{E0000}-\u{E01EF}\u202A-\u202E\u2066-\u2069]/gu, '');
}

/** A title goes into a commit and a pull request, where GitHub acts on `@name`, `fixes #1` and `[skip ci]`. */
export function inertTitle(title: string): string {
  const live =
    /@(?=\w)|#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)|\[(?=(?:skip|no|ci|actions) \w+\])|skip-(?=checks:)/gi;
  return oneLine(oneLine(title, 180).replace(live, `$&${JOINER}`), 200) || 'Untitled';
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
