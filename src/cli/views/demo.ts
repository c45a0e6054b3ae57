import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { startDashboard } from '../../dashboard/command.ts';
import { shellWord } from '../../os/shell-word.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { Audience, Opening, Performance, Screen } from '../../setup/demo/demo.ts';
import type { Scene } from '../../setup/demo/story.ts';
import { SECOND } from '../../task/time.ts';
import { columns, indented, printable } from '../terminal.ts';

type Style = Parameters<typeof styleText>[0];

/** The first that matches a commit's subject. */
const LOOKS: [subject: RegExp, mark: string, style: Style][] = [
  [/: (returned|rejected|blocked)/, '✗', 'red'],
  [/: completed/, '✓', ['green', 'bold']],
  [/: (checks passed|Verify passed|approved|plan approved)/, '✓', 'green'],
  [/: in-progress/, '▸', 'cyan'],
  [/: (in-review|plan proposed)/, '▸', 'yellow'],
];

/** Commits that only file a log. */
const BOOKKEEPING = /^heartbeat log|: (session|review|planning) ended/;

/** The story has colours, so it cannot go through the host's `report`. With --json, stdout is the result's alone. */
function write(parts: [text: string, style?: Style][]): void {
  const stream = process.argv.includes('--json') ? process.stderr : process.stdout;
  const hasColours = stream.isTTY && stream.hasColors();
  const painted = parts.map(([text, style]) =>
    style && hasColours ? styleText(style, printable(text)) : printable(text),
  );
  stream.write(`${painted.join('')}\n`);
}

function open({ caps }: Opening): void {
  const cast = caps
    ? `The agents are real models, so this will spend: about $${caps.usd_per_session} a session and $${caps.usd_per_day} in all, at most. Ctrl-C stops it.`
    : 'The agents are scripts: no model is called, and nothing is spent.';
  write([
    ['crewtab demo\n', 'bold'],
    [cast, 'yellow'],
  ]);
  write([['The heartbeats, clones, checks, merges and commits are real.']]);
  write([["The demo types your commands. Between them is the team's git log, as it is written."]]);
}

function typed(args: string[]): void {
  write([[`\n$ crewtab ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`, 'bold']]);
}

function printed(text: string): void {
  if (text !== '') write([[indented(text)]]);
}

function watch({ commit, subject, said, notices }: Scene): void {
  if (BOOKKEEPING.test(subject) && notices.length === 0) return;
  const [, mark = '·', style] = LOOKS.find(([pattern]) => pattern.test(subject)) ?? [];
  write([
    [`  ${commit.slice(0, 7)} `, 'dim'],
    [`${mark} ${subject}`, style],
  ]);
  // A completion quotes the summary again.
  for (const line of subject.includes(': completed') ? [] : said.slice(0, 8)) write([[`              ${line}`, 'dim']]);
  for (const notice of notices) write([['            '], [`» ${notice}`, ['magenta', 'bold']]]);
}

async function openScreen(runtime: Runtime): Promise<Screen> {
  const dashboard = await startDashboard(runtime, 0);
  write([['Open this link. The demo starts when you do, or in 30 seconds:\n\n'], [`  ${dashboard.link}\n`, 'bold']]);
  await Promise.race([dashboard.visited, sleep(30 * SECOND, null, { ref: false })]);
  return dashboard;
}

export const terminalAudience: Audience = { open, openScreen, watch, typed, printed };

export function demoEnding({ ok, team, seconds, claims, dashboard }: Performance): string {
  const places = columns([
    ['git log', 'the story in full'],
    ['git -C ../blog log --stat', 'the merged work'],
    ['cat queues/sage/TASK_QUEUE.md', 'a queue'],
    ['cat workspace/TASK-1-plan.md', 'the plan'],
    ['cat workspace/TASK-2-review.md', 'checks, Verify and verdicts'],
    ['sh scripts/crewtab.sh status', 'the team at a glance'],
  ]);
  return [
    ok ? `\nDone in ${seconds} s. Checked against the log and the files:` : '\nThe story did not complete:',
    ...claims.map(({ claim, holds }) => `  ${holds ? '✓' : '✗ NOT SO:'} ${claim}`),
    `\nWhere to look:\n  cd ${shellWord(team)}`,
    indented(places),
    '\nFor a team of your own: crewtab init ~/my-team',
    ...(dashboard ? [`\nThe dashboard stays up until Ctrl-C: ${dashboard}`] : []),
  ].join('\n');
}
