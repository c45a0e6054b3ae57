// A branch's merge queue on GitHub. The REST merge cannot join it, and with an admin's token would go round it.
import * as z from 'zod/mini';
import { type GitHub, GitHubError } from './api.ts';
import type { Pull } from './pulls.ts';

const QUERY: string = `query($id: ID!) { node(id: $id) { ... on PullRequest {
  merged reviewDecision isMergeQueueEnabled isInMergeQueue
  reviewThreads(last: 100) { nodes { isResolved } }
  reviewRequests(last: 100) { nodes { asCodeOwner } }
  everRequested: timelineItems(last: 1, itemTypes: [REVIEW_REQUESTED_EVENT]) { nodes { __typename } }
  timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
    nodes { ... on RemovedFromMergeQueueEvent { reason beforeCommit { oid } } }
  }
} } }`;

const removal = z.object({ reason: z.nullable(z.string()), beforeCommit: z.nullable(z.object({ oid: z.string() })) });
const place = z.object({
  merged: z.boolean(),
  reviewDecision: z.nullable(z.string()),
  isMergeQueueEnabled: z.boolean(),
  isInMergeQueue: z.boolean(),
  reviewThreads: z.object({ nodes: z.array(z.object({ isResolved: z.boolean() })) }),
  reviewRequests: z.object({ nodes: z.array(z.nullable(z.object({ asCodeOwner: z.boolean() }))) }),
  /** Any review ends a request, even one that only comments. */
  everRequested: z.object({ nodes: z.array(z.unknown()) }),
  timelineItems: z.object({ nodes: z.array(removal) }),
});
export type QueuePlace = z.infer<typeof place>;

/** Null on a server from before merge queues. */
export async function readQueuePlace(hub: GitHub, pull: Pull): Promise<QueuePlace | null> {
  try {
    return (await hub.graph(QUERY, { id: pull.node_id }, z.object({ node: place }))).node;
  } catch (error) {
    if (error instanceof GitHubError && (error.status === 404 || /doesn't exist on type/.test(error.message)))
      return null;
    throw error;
  }
}

/** GitHub refuses if the head is any other commit, or if a condition of the branch is not met. */
export async function enqueue(hub: GitHub, pull: Pull, head: string): Promise<void> {
  const mutation = `mutation($id: ID!, $head: GitObjectID!) {
    enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId }
  }`;
  await hub.graph(mutation, { id: pull.node_id, head }, z.unknown());
}

export async function dequeue(hub: GitHub, pull: Pull): Promise<void> {
  const mutation = 'mutation($id: ID!) { dequeuePullRequest(input: { id: $id }) { clientMutationId } }';
  await hub.graph(mutation, { id: pull.node_id }, z.unknown());
}
