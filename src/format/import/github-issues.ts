// What `gh issue list --json` prints: a list with the fields that were asked for.
import * as z from 'zod/mini';
import { Refusal } from '../../task/problem.ts';
import { asShown } from '../as-shown.ts';
import { inertTitle, issueBlock } from '../issue-text.ts';
import { readPriority } from '../queue/read/words/priority-words.ts';
import { timeOf } from './fields.ts';
import type { ForeignQueue, ForeignStatus, ForeignTask } from './foreign-task.ts';

const words = z.nullish(z.string());
const comment = z.object({
  author: z.nullish(z.object({ login: words })),
  authorAssociation: words,
  body: words,
  isMinimized: z.nullish(z.boolean()),
});
const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: words,
  url: words,
  state: words,
  stateReason: words,
  closed: z.nullish(z.boolean()),
  labels: z.nullish(z.array(z.object({ name: z.string() }))),
  comments: z.nullish(z.array(comment)),
  createdAt: words,
  closedAt: words,
});
type Issue = z.infer<typeof issueSchema>;

const COMMAND: string =
  'gh issue list --json number,title,body,state,stateReason,url,labels,comments,createdAt,closedAt';

function stateOf({ state, stateReason, closed }: Issue): ForeignStatus {
  const said = state?.toLowerCase() ?? (typeof closed === 'boolean' ? (closed ? 'closed' : 'open') : null);
  if (said === 'open') return { status: 'queued', said };
  if (said !== 'closed') return { status: null, why: 'The file does not say if it is open: add state to --json' };
  return { status: /^(not_planned|duplicate)$/i.test(stateReason ?? '') ? 'cancelled' : 'completed', said };
}

function taskOf(issue: Issue, name: string): ForeignTask {
  const labels = (issue.labels ?? []).map((label) => label.name);
  const priorities = labels.flatMap(
    (label) => /^(?:prio(?:rity)?\W+(.+)|(p\d))$/i.exec(label)?.slice(1).join('') ?? [],
  );
  const comments = issue.comments ?? [];
  const kept = comments.filter(
    ({ authorAssociation: who, isMinimized }) =>
      !isMinimized && ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(who ?? ''),
  );
  const said = [
    asShown(issue.body ?? ''),
    labels.length > 0 && `Labels: ${labels.join(', ')}`,
    ...kept.map(({ author, body }) => `${author?.login ?? 'Someone'} commented:\n${asShown(body ?? '')}`),
  ];
  const others = comments.length - kept.length;
  const left = others > 0 && `Comments that are hidden or not a member's, and are left out: ${others}`;
  return {
    place: `${name} (#${issue.number})`,
    oldId: `#${issue.number}`,
    title: inertTitle(issue.title),
    section: null,
    state: stateOf(issue),
    priority: readPriority(priorities[0] ?? ''),
    dependsOn: [],
    blocks: [],
    criteria: [],
    createdAt: timeOf(issue.createdAt ?? ''),
    completedAt: timeOf(issue.closedAt ?? ''),
    text: [issueBlock(said.filter(Boolean).join('\n\n')), left].filter(Boolean).join('\n\n'),
    url: /^https?:\/\/\S+$/.exec(issue.url ?? '')?.[0],
  };
}

export function readGitHubIssues(json: unknown[], name: string): ForeignQueue {
  const issues = z.array(issueSchema).safeParse(json, { error: z.locales.en().localeError });
  if (!issues.success) {
    const [{ path = [], message = '' } = {}] = issues.error.issues;
    throw new Refusal(`${name} is not a list of GitHub's issues: ${path.join('.')}: ${message}`, [
      `Example: ${COMMAND}`,
    ]);
  }
  // gh lists the newest first.
  return { tasks: issues.data.toSorted((a, b) => a.number - b.number).map((one) => taskOf(one, name)), rest: '' };
}
