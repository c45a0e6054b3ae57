// The one place where secrets are kept out of the team's files and history.
import type { Actor } from '../../task/actor.ts';
import type { Draft } from '../files/draft.ts';
import { differenceOf } from '../files/new-lines.ts';
import type { CommitMessage } from '../git/commit-message.ts';
import { redactNew, refuseSecrets } from '../read/secrets.ts';

interface Pending {
  files: Draft;
  withheld: Map<string, string>;
  reread(): Promise<void>;
}

/**
 * Looks at the lines that a commit adds, and at its message. The owner's stay as typed, or are refused for a real
 * secret. Anyone else's are redacted in the draft. Returns the message to commit.
 */
export async function screenCommit(tx: Pending, actor: Actor, message: CommitMessage): Promise<CommitMessage> {
  const { files } = tx;
  const differences = files
    .changes()
    .map(({ path, before, after }) => ({ path, ...differenceOf(tx.withheld.get(path) ?? before ?? '', after ?? '') }));
  // A line that only moves, within a file or to another, is not new.
  const old = new Set(differences.flatMap(({ before }) => before));
  const added = differences.map(({ after }) => after.filter((line) => !old.has(line)).join('\n'));
  const said = [message.subject, message.body ?? '', ...message.trailers.map(([, value]) => value)];
  if (actor.kind === 'owner') {
    await refuseSecrets(files.root, [...added, message.body].join('\n'));
    return message;
  }

  const redacted = await redactNew(files.root, [...added, ...said]);
  for (const [at, { path, head, after, tail }] of differences.entries()) {
    if (redacted[at] === added[at]) continue;
    const lines = (redacted[at] ?? '').split('\n').reverse();
    files.write(path, head + after.map((line) => (old.has(line) ? line : lines.pop())).join('\n') + tail);
  }
  if (added.some((text, at) => text !== redacted[at])) await tx.reread();
  const [subject = '', body, ...values] = redacted.slice(added.length);
  return { subject, body, trailers: message.trailers.map(([key], at) => [key, values[at] ?? '']) };
}
