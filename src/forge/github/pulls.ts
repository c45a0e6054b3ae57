import * as z from 'zod/mini';
import { byWriters, type GitHub, userSchema } from './api.ts';

/** Null for a fork that was deleted. */
const repo = z.nullish(z.object({ id: z.number() }));
const pullSchema = z.object({
  number: z.number(),
  node_id: z.string(),
  html_url: z.string(),
  state: z.string(),
  merged_at: z.nullish(z.string()),
  draft: z.nullish(z.boolean()),
  /** Not in a list, and `unknown` until GitHub has worked it out. */
  mergeable_state: z.nullish(z.string()),
  head: z.object({ sha: z.string().check(z.regex(/^[0-9a-f]+$/)), ref: z.string(), repo }),
  base: z.object({ ref: z.string(), repo }),
});
export type Pull = z.infer<typeof pullSchema>;

export function pullNumber(url: string | null): number | null {
  const digits = /\/pull\/(\d+)/.exec(url ?? '')?.[1];
  return digits === undefined ? null : Number(digits);
}

/** Anyone can give a fork's branch that name. */
export function isPullOf({ head, base }: Pull, branch: string): boolean {
  return head.ref === branch && head.repo?.id === base.repo?.id;
}

export function readPull(hub: GitHub, number: number): Promise<Pull> {
  return hub.call('GET', `/pulls/${number}`, pullSchema);
}

/** Safe to repeat: a branch has one open pull request. */
export async function openPull(
  hub: GitHub,
  pull: { head: string; base: string; title: string; body: string },
): Promise<Pull> {
  const open = await hub.list('/pulls', pullSchema, {
    state: 'open',
    head: `${hub.owner}:${pull.head}`,
    base: pull.base,
  });
  return open.find((one) => isPullOf(one, pull.head)) ?? hub.call('POST', '/pulls', pullSchema, pull);
}

/** GitHub refuses if the head is any other commit. Returns the commit that the branch is then at. */
export async function mergePull(hub: GitHub, { number }: Pull, sha: string, method: string): Promise<string> {
  const merged = z.object({ sha: z.string(), merged: z.literal(true) });
  return (await hub.call('PUT', `/pulls/${number}/merge`, merged, { sha, merge_method: method })).sha;
}

/** REST stopped saying with its version 2026-03-10. A head that was pushed to the branch is its own merge. */
export async function mergeCommitOf(hub: GitHub, { node_id: id, head }: Pull): Promise<string> {
  const query = 'query($id: ID!) { node(id: $id) { ... on PullRequest { mergeCommit { oid } } } }';
  const answer = z.object({ node: z.object({ mergeCommit: z.nullable(z.object({ oid: z.string() })) }) });
  return (await hub.graph(query, { id }, answer)).node.mergeCommit?.oid ?? head.sha;
}

export async function closePull(hub: GitHub, number: number): Promise<void> {
  await hub.call('PATCH', `/pulls/${number}`, z.unknown(), { state: 'closed' });
}

const reviewSchema = z.object({
  id: z.number(),
  state: z.string(),
  body: z.nullish(z.string()),
  commit_id: z.nullish(z.string()),
  user: userSchema,
});
export type Review = z.infer<typeof reviewSchema>;

/** Oldest first. */
export function listReviews(hub: GitHub, number: number): Promise<Review[]> {
  return hub.list(`/pulls/${number}/reviews`, reviewSchema);
}

/** As a comment, because GitHub lets nobody approve, or request changes on, a pull request of their own. */
export async function postReview(hub: GitHub, number: number, body: string): Promise<void> {
  await hub.call('POST', `/pulls/${number}/reviews`, z.unknown(), { event: 'COMMENT', body });
}

/** Those that their authors have not gone back on. */
function standingAs(wanted: string, reviews: Review[]): Review[] {
  const decisive = reviews.filter(({ state }) => ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'].includes(state));
  return decisive.filter(({ user }, at) =>
    decisive.slice(at).every((later) => later.user?.login !== user?.login || later.state === wanted),
  );
}

/** The requests for changes that stand. Anyone can review a public repository. */
export function standingRequests(hub: GitHub, reviews: Review[]): Promise<Review[]> {
  return byWriters(hub, standingAs('CHANGES_REQUESTED', reviews));
}

/** Those of members, and of the apps that the repository has installed. */
export async function countApprovals(hub: GitHub, number: number): Promise<number> {
  const approvals = standingAs('APPROVED', await listReviews(hub, number));
  const byApps = approvals.filter(({ user }) => user?.login.endsWith('[bot]'));
  return new Set([...byApps, ...(await byWriters(hub, approvals))].map(({ user }) => user?.login)).size;
}

const line = z.nullish(z.number());
const lineComment = z.object({
  id: z.number(),
  pull_request_review_id: z.nullish(z.number()),
  user: userSchema,
  body: z.string(),
  path: z.string(),
  start_line: line,
  line,
  original_start_line: line,
  original_line: line,
  side: z.nullish(z.string()),
});
export type LineComment = z.infer<typeof lineComment>;

/** The list under a review has positions in the diff, and no lines. */
export function listLineComments(hub: GitHub, number: number): Promise<LineComment[]> {
  return hub.list(`/pulls/${number}/comments`, lineComment);
}

/** `line` is null once a later commit has changed that line, and both are for a comment on a whole file. */
export function describeLineComment(comment: LineComment): string {
  const { path, body, line, start_line: start, original_line: was, original_start_line: wasStart, side } = comment;
  const lines = (line ? [start, line] : [wasStart, was]).filter(Boolean).join('-');
  const when = side === 'LEFT' ? ' (before the change)' : !line && was ? ' (in an earlier commit)' : '';
  return `${path}${lines && `:${lines}`}${when}: ${body}`;
}

/** What a review says, with its comments on lines. */
export function reviewText({ body }: Review, lines: LineComment[]): string {
  return [body, ...lines.map(describeLineComment)].filter(Boolean).join('\n');
}

/** Null if it is merged into `base`, or may yet be. */
export function whyDropped(pull: Pull, base: string): string | null {
  if (pull.base.ref !== base) return `${pull.html_url} was aimed at another branch on GitHub`;
  return pull.state === 'open' || pull.merged_at ? null : `${pull.html_url} was closed on GitHub`;
}
