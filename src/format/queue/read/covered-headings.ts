// Finds the task headings that markdown does not see, and tells an accident from a template.
import { isUnderlinedTask, type Page, type Span } from './find-fields.ts';
import { readHeading } from './heading.ts';
import type { CoveredHeading } from './parsed-queue.ts';

type Cover = Pick<CoveredHeading, 'cover' | 'coverAt' | 'meant'>;

/** A fence or comment that was left open is closed by the end of the next one, and then holds that one's start. */
function coverFrom({ lines, rows }: Page, coverAt: number, openAt: number | null): Cover {
  let end = coverAt + 1;
  while (rows[end]?.kind === rows[coverAt]?.kind && rows[end]?.first === false) end++;
  const opener = lines[coverAt]?.trimStart() ?? '';
  const inside = lines.slice(coverAt + 1, end - 1);
  const closed = coverAt !== openAt;
  if (rows[coverAt]?.kind === 'fence') {
    const fence = /^(?:`+|~+)/.exec(opener)?.[0] ?? opener;
    const reopened = inside.some((line) => line.startsWith(fence));
    return { cover: 'fence', coverAt, meant: closed && !reopened };
  }
  if (!opener.startsWith('<!--')) return { cover: 'html', coverAt, meant: closed && /^<pre\b/i.test(opener) };
  const reopened = lines.slice(coverAt + 1, end).some((line) => line.includes('<!--'));
  return { cover: 'comment', coverAt, meant: closed && !reopened };
}

export function coveredHeadings(page: Page, spans: Span[], openAt: number | null): CoveredHeading[] {
  const covered: CoveredHeading[] = [];
  let leafAt = 0;
  let cover: Cover | null = null;
  for (const [at, row] of page.rows.entries()) {
    if (row.first) [leafAt, cover] = [at, null];
    const line = page.lines[at] ?? '';
    const underlined = isUnderlinedTask(page, at);
    const heading = readHeading(underlined ? `## ${line}` : line.trimStart())?.task;
    if (!heading) continue;
    const found = { id: heading.id, title: heading.title, at };
    if (underlined) covered.push({ ...found, cover: 'underline', coverAt: at, meant: false });
    else if (row.depth === 0 && (row.kind === 'fence' || row.kind === 'html')) {
      cover ??= coverFrom(page, leafAt, openAt);
      covered.push({ ...found, ...cover });
    } else if (row.depth > 0 && row.kind === 'heading' && !spans.some((span) => span.start < at && at < span.end)) {
      covered.push({ ...found, cover: 'list', coverAt: at, meant: false });
    }
  }
  return covered;
}
