import { describeCost } from '../../commands/board/stats-words.ts';
import type { Remark } from '../../commands/report/remarks.ts';
import type { Report } from '../../commands/report/report.ts';
import type { Shipped } from '../../commands/report/shipped.ts';
import { oneLine } from '../../task/notices.ts';
import { describeDuration } from '../../task/time.ts';
import { describeResult } from '../../task/verify.ts';
import { type Line, type Screen, toned, wrapped } from '../screen.ts';

/** The lines of one entry. On a full screen it gives up its last lines first, down to one. */
type Entry = Line[];

interface Section {
  heading: string;
  entries: Entry[];
  /** Without this, an empty section is left out. */
  none?: string;
}

const REMARK_HEADINGS: Record<Remark['kind'], string> = { unverified: 'Could not verify', noticed: 'Noticed' };

function prose(text: string, width: number, first: string = '    '): Line[] {
  return wrapped(oneLine(text, 2000), width - 4, 3).map((part, at) => [at === 0 ? first : '    ', part]);
}

/** For the one line that a full screen leaves. */
function proofOf({ verify }: Shipped): string | false {
  if (verify.some(({ before }) => before === null)) return 'Verify not run';
  if (verify.some(({ before }) => before === 'failed')) return 'verified';
  return (
    verify.length > 0 && (verify.every(({ before }) => before === 'passed') ? 'Verify proves nothing' : 'Verify passed')
  );
}

function factsOf(shipped: Shipped): string {
  const { agent, merged, diffstat: stat, reviewer, status, cost, parts } = shipped;
  if (parts) return `a goal, in ${parts.length} ${parts.length === 1 ? 'part' : 'parts'}`;
  const review = reviewer === null ? 'no review' : `approved by ${reviewer}`;
  return [
    agent,
    stat
      ? `${stat.files} ${stat.files === 1 ? 'file' : 'files'} +${stat.added} -${stat.removed}`
      : !merged && 'no change',
    merged?.reverted ? 'REVERTED' : status === 'completed' ? review : 'reopened',
    proofOf(shipped),
    cost.calls > 0 && (cost.usd === null ? 'cost unknown' : describeCost(cost)),
  ]
    .filter(Boolean)
    .join(', ');
}

function shippedEntry(shipped: Shipped, width: number): Entry {
  const { task, title, summary } = shipped;
  const facts = ` (${factsOf(shipped)})`;
  const name = oneLine(title, Math.max(12, Math.min(500, width - task.length - facts.length - 3)));
  return [
    ['  ', toned('green', task), ` ${name}`, toned('dim', facts)],
    ...(summary ? prose(summary, width) : []),
    ...shipped.verify.flatMap((result) => prose(`Verify ${describeResult(result)}`, width)),
    ...shipped.attachments.map((path): Line => ['    ', toned('cyan', path)]),
  ];
}

function sectionsOf({ needsYou, shipped, remarks, stuck, flaky, unreadable }: Report, width: number): Section[] {
  const needs = needsYou.map(
    ({ text, action }): Entry => [...prose(text, width, '  ! '), ['    ', toned('cyan', action)]],
  );
  const first = { heading: 'Needs you', none: 'Nothing.', entries: needs };
  if (unreadable) return [first];
  const isNamed = (id: string): boolean => needsYou.some(({ task, kind }) => task === id && kind !== 'question');
  return [
    first,
    { heading: 'Shipped', none: 'Nothing.', entries: shipped.map((each) => shippedEntry(each, width)) },
    ...Object.entries(REMARK_HEADINGS).map(([kind, heading]) => ({
      heading,
      entries: remarks
        .filter((remark) => remark.kind === kind)
        .map(({ task, agent, text }) => prose(`${task} (${agent}): ${text}`, width, '  ')),
    })),
    {
      heading: 'Stuck',
      entries: stuck
        .filter(({ task }) => !isNamed(task))
        .map(({ task, agent, why }) => prose(`${task} (${agent}): ${why}`, width, '  ')),
    },
    {
      heading: 'Flaky checks',
      entries: flaky.map(({ project, command, tasks }) =>
        prose(`${project}: "${command}" failed and then passed, for ${tasks.join(', ')}`, width, '  '),
      ),
    },
  ];
}

function sectionLines({ heading, entries, none = '' }: Section, lines: number, most: number): Line[] {
  const shown = entries.slice(0, most).flatMap((entry) => entry.slice(0, lines));
  const count = entries.length > most ? `${most} of ${entries.length}` : entries.length;
  return entries.length === 0
    ? [[toned('bold', `${heading}: `), none]]
    : [[toned('bold', `${heading} (${count})`)], ...shown];
}

/** To fit, it drops the blank lines, then the ends of entries, and last the entries of the longest sections. */
export function reportPage(report: Report, now: number, { width, height }: Screen): Line[] {
  const sections = sectionsOf(report, width).filter(({ entries, none }) => entries.length > 0 || none);
  const { cost, since, unreadable } = report;
  const span = describeDuration(Math.round((now - Date.parse(since)) / 60_000) * 60_000);
  const spent = `${describeCost(cost)}, ${cost.calls} ${cost.calls === 1 ? 'call' : 'calls'}`;
  const last: Line[] = unreadable ? [] : [[toned('bold', `Cost in the last ${span}: `), spent]];
  const whole = [...sections.flatMap((section) => [...sectionLines(section, Infinity, Infinity), []]), ...last];
  const cut = (lines: number, most: number): Line[] => [
    ...sections.flatMap((section) => sectionLines(section, lines, most)),
    ...last,
    [toned('dim', 'Cut to fit. For all of it: '), toned('cyan', 'crewtab report | less')],
  ];
  // One line is the prompt's.
  const fits = (page: Line[]): boolean => page.length < height;
  const fitting = [whole, whole.filter((line) => line.length > 0), cut(3, Infinity), cut(2, Infinity)].find(fits);
  if (fitting) return fitting;
  let most = height;
  while (most > 1 && !fits(cut(1, most))) most--;
  return cut(1, most);
}
