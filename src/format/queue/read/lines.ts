// Text as lines, with each line's own ending kept, so that an edit leaves all other bytes alone.

export interface LineEdit {
  start: number;
  end: number;
  lines: string[];
}

const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;

export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

export function linesWithEndings(text: string): string[] {
  return text.match(LINE) ?? [];
}

export function lineEnding(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

export function endsLine(text: string): boolean {
  return text.endsWith('\n') || text.endsWith('\r');
}

export function isBlank(line: string | undefined): boolean {
  return line === undefined || !/[^ \t]/.test(line);
}

/** In columns. */
export function indentOf(line: string): number {
  return widthOf(/^[ \t]*/.exec(line)?.[0] ?? '');
}

export function widthOf(text: string): number {
  return [...text].reduce((width, character) => width + (character === '\t' ? 4 - (width % 4) : 1), 0);
}

export function indent(lines: string[], width: number): string[] {
  return lines.map((line) => (line === '' ? line : ' '.repeat(width) + line));
}

export function dedent(lines: string[], width: number): string[] {
  return lines.map((line) => {
    let cut = 0;
    for (let column = 0; column < width && (line[cut] === ' ' || line[cut] === '\t'); cut++) {
      column += line[cut] === '\t' ? 4 - (column % 4) : 1;
    }
    return line.slice(cut);
  });
}

/** Applies edits that do not overlap. A text with no final line ending still has none. */
export function editLines(text: string, edits: LineEdit[], ending: string): string {
  const lines = linesWithEndings(endsLine(text) ? text : text + ending);
  for (const { start, end, lines: added } of edits.toSorted((a, b) => b.start - a.start || b.end - a.end)) {
    const own = end > start ? lineEnding(lines[start] ?? ending) : ending;
    lines.splice(start, end - start, added.map((line) => line + own).join(''));
  }
  const edited = lines.join('');
  return endsLine(text) ? edited : edited.replace(/(?:\r\n?|\n)$/, '');
}

/** All that happens to supplied text: line endings become LF, NUL becomes U+FFFD, and the ends are trimmed. */
export function normalText(text: string): string {
  return text.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD').trim();
}

export function oneLine(text: string): string {
  return normalText(text)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '')
    .join(' ');
}
