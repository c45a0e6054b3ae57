// A repository's issues, and which of their words someone with write access stands behind.
import * as z from 'zod/mini';
import { byWriters, type GitHub, GitHubError, unless, userSchema } from './api.ts';

const time = z.iso.datetime({ offset: true });
const issueSchema = z.object({
  id: z.number(),
  node_id: z.string(),
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  title: z.string(),
  body: z.nullish(z.string()),
  user: userSchema,
  labels: z.array(z.object({ name: z.string() })),
  updated_at: time,
  pull_request: z.optional(z.unknown()),
});
export type Issue = z.infer<typeof issueSchema>;

/** Any change to an issue brings it to the top of this list, whatever page of the label's list it is on, or has left. */
export function issuesVersion(hub: GitHub, known: string | null): Promise<string | null> {
  return hub.version('/issues', { state: 'all', sort: 'updated', direction: 'desc', per_page: 20 }, known);
}

/** Oldest first. To GitHub a pull request is an issue too. */
export async function listLabelled(hub: GitHub, label: string): Promise<Issue[]> {
  const all = await hub.list('/issues', issueSchema, {
    state: 'open',
    labels: label,
    sort: 'created',
    direction: 'asc',
  });
  return [...new Map(all.map((issue) => [issue.id, issue])).values()].filter((issue) => !issue.pull_request);
}

/** Null if the token cannot see it, which does not show that it is gone. */
export type IssueFound = Issue | 'deleted' | null;

export async function readIssue(hub: GitHub, number: number): Promise<IssueFound> {
  try {
    return await unless([404], hub.call('GET', `/issues/${number}`, issueSchema));
  } catch (error) {
    if (error instanceof GitHubError && error.status === 410) return 'deleted';
    throw error;
  }
}

export async function closeIssue(hub: GitHub, number: number): Promise<void> {
  await hub.call('PATCH', `/issues/${number}`, z.unknown(), { state: 'closed', state_reason: 'completed' });
}

export async function reopenIssue(hub: GitHub, number: number): Promise<void> {
  await unless([404, 410], hub.call('PATCH', `/issues/${number}`, z.unknown(), { state: 'open' }));
}

export const sameLabel = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

const eventSchema = z.object({
  event: z.string(),
  actor: userSchema,
  created_at: time,
  label: z.nullish(z.object({ name: z.string() })),
});

export function listEvents(hub: GitHub, number: number): Promise<z.infer<typeof eventSchema>[]> {
  return hub.list(`/issues/${number}/events`, eventSchema);
}

/** Whether the body was edited since then, and not only by people with write access. REST does not say. */
async function isEditedByOthers(hub: GitHub, issue: Issue, since: number): Promise<boolean> {
  const query = `query($id: ID!) { node(id: $id) { ... on Issue {
    lastEditedAt userContentEdits(first: 100) { pageInfo { hasNextPage } nodes { editedAt editor { login } } }
  } } }`;
  const history = z.object({
    pageInfo: z.object({ hasNextPage: z.boolean() }),
    nodes: z.array(z.object({ editedAt: time, editor: userSchema })),
  });
  const answer = z.object({
    node: z.object({ lastEditedAt: z.nullable(time), userContentEdits: z.nullable(history) }),
  });
  const { lastEditedAt, userContentEdits: all } = (await hub.graph(query, { id: issue.node_id }, answer)).node;
  if (lastEditedAt === null || Date.parse(lastEditedAt) < since) return false;
  if (all === null || all.pageInfo.hasNextPage) return true;
  const edits = all.nodes
    .filter(({ editedAt }) => Date.parse(editedAt) >= since)
    .map(({ editor }) => ({ user: editor }));
  return edits.length === 0 || (await byWriters(hub, edits)).length < edits.length;
}

export interface Vouching {
  /** Someone with write access wrote the issue. */
  isOwn: boolean;
  /** The title and the body are theirs, or nobody else has changed them since such a person gave the label. */
  forText: boolean;
  /** When such a person last gave the label, and so took in what had been said. 0 if none did. */
  labelledAt: number;
}

/** An issue form gives its labels in the author's name, and the author may edit at any time. */
export async function readVouching(hub: GitHub, issue: Issue, label: string): Promise<Vouching> {
  const events = await listEvents(hub, issue.number);
  const given = events.findLast(({ event, label: which }) => event === 'labeled' && sameLabel(which?.name, label));
  const labelledAt = given && (await hub.canWrite(given.actor)) ? Date.parse(given.created_at) : 0;
  const isOwn = await hub.canWrite(issue.user);
  if (isOwn || labelledAt === 0) return { isOwn, forText: isOwn, labelledAt };
  const renamed = events.findLast(({ event }) => event === 'renamed');
  const isRenamed = renamed && Date.parse(renamed.created_at) >= labelledAt && !(await hub.canWrite(renamed.actor));
  const isEdited = await isEditedByOthers(hub, issue, labelledAt);
  return { isOwn, forText: !isRenamed && !isEdited, labelledAt };
}

const commentSchema = z.object({ id: z.number(), user: userSchema, body: z.nullish(z.string()), updated_at: time });
export type IssueComment = z.infer<typeof commentSchema>;

/** Oldest first. A pull request's conversation is here too. */
export function listComments(hub: GitHub, number: number): Promise<IssueComment[]> {
  return hub.list(`/issues/${number}/comments`, commentSchema);
}

/** Replaces the comment `id`, or adds one. */
export async function putComment(hub: GitHub, number: number, id: number | null, body: string): Promise<void> {
  const [method, path] = id === null ? ['POST', `/issues/${number}/comments`] : ['PATCH', `/issues/comments/${id}`];
  await hub.call(method, path, z.unknown(), { body });
}
