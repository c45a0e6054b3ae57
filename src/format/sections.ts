// Files that are bullets under headings, such as a checkpoint. What people add to them stays.

/** Supplied text as one bullet. No line of it can open a heading, a fence or HTML. */
export function bullet(text: string): string[] {
  const lines = text.trim().split(/\r\n?|\n/);
  return lines.map((line, at) => {
    const inert = line
      .replace(/^(\s*)(#|```|~~~|[=-]+\s*$|<)/, '$1\\$2')
      .replace(/(?<!\\)<(?=!--|\/?[a-z]+[\s/>])/g, '\\<');
    return `${at === 0 ? '-' : ' '} ${inert}`.trimEnd();
  });
}

/** Supplied text as a code block, behind a fence that it cannot close. */
export function fenced(text: string): string {
  const longest = [...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

interface Heading {
  at: number;
  level: number;
  words: string;
}

/** A line that is all bold heads a section too, below any real heading. */
const BOLD_LEVEL = 7;

const wordsOf = (title: string): string =>
  title
    .toLowerCase()
    .replace(/['’]|\([^()]*\)/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

function headingsIn(lines: string[]): Heading[] {
  const headings: Heading[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const fence = /^(?:`{3,}|~{3,})/.exec(line)?.[0];
    const [, hashes, title, bold] = /^\uFEFF?(?:(#{1,6})\s(.*)|\*\*([^*]+)\*\*:?\s*)$/.exec(line) ?? [];
    const words = title ?? bold;
    if (fence)
      at = Math.max(
        at,
        lines.findIndex((other, index) => index > at && other.startsWith(fence)),
      );
    else if (words !== undefined) headings.push({ at, level: hashes?.length ?? BOLD_LEVEL, words: wordsOf(words) });
  }
  return headings;
}

/** A section's heading, and the other ways in which people word it. */
export interface Section {
  title: string;
  wordings?: RegExp;
}

const heads = ({ title, wordings }: Section, { words }: Heading): boolean =>
  words === wordsOf(title) || Boolean(wordings?.test(words));

/** Each runs to the next heading at its level or above, or to that of another of the file's sections. */
function findSections(lines: string[], section: Section, all: Section[]): { start: number; end: number }[] {
  const headings = headingsIn(lines);
  // The one heading of the top level is the file's title, whatever it says.
  const hasTitle = headings.filter(({ level }) => level === 1).length === 1;
  return headings
    .filter((heading) => heads(section, heading) && !(hasTitle && heading.level === 1))
    .map(({ at, level }) => {
      const ends = (other: Heading): boolean => other.level <= level || all.some((known) => heads(known, other));
      return { start: at + 1, end: headings.find((other) => other.at > at && ends(other))?.at ?? lines.length };
    });
}

/** Adds bullets to a section, or puts them in place of what it held. A missing section is added at the end. */
export function writeSection(
  text: string,
  heading: string | Section,
  items: string[],
  how: 'append' | 'replace',
  others: Section[] = [],
): string {
  const section = typeof heading === 'string' ? { title: heading } : heading;
  const lines = text.trimEnd().split(/\r?\n/);
  const [found, ...doubles] = findSections(lines, section, [section, ...others]);
  if (found === undefined) lines.push('', `## ${section.title}`);
  const { start, end } = found ?? { start: lines.length, end: lines.length };
  if (how === 'replace')
    for (const double of doubles.reverse()) lines.splice(double.start - 1, double.end - double.start + 1);
  const kept =
    how === 'append'
      ? lines
          .slice(start, end)
          .join('\n')
          .replace(/^\s*\n/, '')
          .trimEnd()
      : '';
  const body = [...(kept === '' ? [] : kept.split('\n')), ...items.flatMap(bullet)];
  const filled = body.length > 0 ? ['', ...body, ''] : [''];
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  return `${[...lines.slice(0, start), ...filled, ...lines.slice(end)].join(ending).trimEnd()}${ending}`;
}
