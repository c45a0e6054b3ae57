// The message of the one commit that a task lands as. An agent's words stay words: they make no trailer, and skip no CI.
import { oneLine } from './notices.ts';
import type { Task } from './task.ts';

const WIDTH: number = 72;
/** What commitlint allows a line. */
const LONGEST_LINE: number = 100;
const LONGEST_BODY: number = 4000;
const CONVENTIONAL = /^[a-z]+(?:\([^)]*\))?!?: /;

export function fillIn(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name: string) => values[name] ?? whole);
}

const withoutCommands = (text: string): string =>
  text.replace(/\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi, '($1)');

function subjectOf(template: string, { id, agent, title }: Pick<Task, 'id' | 'agent' | 'title'>): string {
  let [form, words] = [template.trim(), withoutCommands(oneLine(title, 500))];
  if (CONVENTIONAL.test(form) && /^\{\{\s*title/.test(form.replace(CONVENTIONAL, ''))) {
    // Conventional commits begin in lower case and have no full stop. A title that names its own type keeps it.
    const [ownType] = /^(?:feat|fix|docs|test|refactor|perf|build|ci|chore|style)(?:\([^)]*\))?!?: /.exec(words) ?? [];
    if (ownType) [form, words] = [form.replace(CONVENTIONAL, () => ownType), words.slice(ownType.length)];
    words = words.replace(/^\p{Lu}\p{L}*/u, (word) => word.toLowerCase()).replace(/\.$/, '');
  }
  const room = LONGEST_LINE - fillIn(form, { id, agent, title: '' }).length;
  return fillIn(form, { id, agent, title: oneLine(words, Math.max(room, 20)) });
}

function wrap(line: string): string[] {
  const pieces = line.match(new RegExp(`\\s*\\S.{0,${WIDTH - 2}}(?=\\s|$)|\\S{1,${LONGEST_LINE}}`, 'gu')) ?? [''];
  return pieces.map((piece, at) => (at === 0 ? piece.replace(/^\s{9,}/, '').trimEnd() : piece.trim()));
}

function bodyOf(summary: string): string {
  const lines = withoutCommands(summary)
    .split(/\r\n|[\r\n]/)
    .flatMap((line) => wrap(line.replace(/\p{Cc}/gu, ' ')))
    // Where a patch would start, a comment to git, a release tool's signal, or someone's name.
    .map((line) =>
      /^(?:---|#|BREAKING[ -]CHANGE|[\w-]+-by:)/i.test(line) ? `> ${line}`.slice(0, LONGEST_LINE) : line,
    );
  const text = lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return text.length <= LONGEST_BODY ? text : `${text.slice(0, text.lastIndexOf('\n', LONGEST_BODY))}\n…`;
}

/** The title and the summary must hold no secret: a line may be broken in the middle of one. */
export function commitMessage(template: string, task: Pick<Task, 'id' | 'agent' | 'title' | 'summary'>): string {
  const parts = [subjectOf(template, task), bodyOf(task.summary ?? ''), `Task: ${task.id}`];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
