// How far this clone has come with Slack. It lives in git's own folder, where deleting .crewtab/ does not reach.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { writeAtomically } from '../../os/files.ts';
import type { Repository } from '../git/repository.ts';
import { readJson } from '../local/notes.ts';

const askSchema = z.object({
  kind: z.enum(['escalation', 'review', 'question']),
  /** Empty for a question. */
  task: z.string(),
  /** What was asked about: the submission, or the block. A reply holds for that alone. Of a question: its ID. */
  pin: z.string(),
  /** The task as the notice showed it. */
  seen: z.optional(z.object({ commit: z.optional(z.string()), textHash: z.string() })),
});
export type Ask = z.infer<typeof askSchema>;

const requestSchema = z.extend(askSchema, {
  ts: z.string(),
  /** The last reply that was dealt with. */
  heard: z.string(),
  /** When it was first seen to need no answer any more. */
  closedAt: z.nullable(z.number()),
});
export type Request = z.infer<typeof requestSchema>;

const channelSchema = z.object({
  id: z._default(z.nullable(z.string()), null),
  /** All that this commit and its ancestors had for the channel is out. */
  cursor: z._default(z.nullable(z.string()), null),
  /** The keys of later posts that are out too. */
  sent: z._default(z.array(z.string()), () => []),
  /** A post may be there without our knowing: one that timed out, or an earlier host's. */
  unsure: z._default(z.boolean(), true),
  threads: z._default(z.record(z.string(), z.string()), () => ({})),
  answers: z._default(z.array(z.object({ key: z.string(), thread: z.string(), text: z.string() })), () => []),
  /** The holds whose beginning it has been told of, and the alerts that are not out yet. */
  told: z._default(z.array(z.object({ key: z.string(), text: z.string() })), () => []),
  alerts: z._default(z.array(z.object({ key: z.string(), text: z.string(), at: z.number() })), () => []),
  failure: z._default(z.nullable(z.string()), null),
  postAt: z._default(z.number(), 0),
  readAt: z._default(z.number(), 0),
  /** The last message that was dealt with. Null until listening begins. */
  heard: z._default(z.nullable(z.string()), null),
  /** The next to read comes first. */
  requests: z._default(z.array(requestSchema), () => []),
});
export type ChannelState = z.infer<typeof channelSchema>;

export class SlackState {
  private readonly path: string;
  private readonly channels: Map<string, ChannelState>;

  constructor({ gitDir, prefix }: Repository) {
    this.path = join(gitDir, 'crewtab', prefix, 'slack.json');
    this.channels = new Map(Object.entries(readJson(this.path, z.record(z.string(), channelSchema)) ?? {}));
  }

  of(key: string): ChannelState {
    const channel = this.channels.get(key) ?? channelSchema.parse({});
    this.channels.set(key, channel);
    return channel;
  }

  /** A channel that comes back into the settings starts afresh, and what was said there meanwhile is not acted on. */
  keepOnly(keys: string[]): void {
    for (const key of this.channels.keys()) if (!keys.includes(key)) this.channels.delete(key);
  }

  save(): void {
    writeAtomically(this.path, JSON.stringify(Object.fromEntries(this.channels)));
  }

  forget(): void {
    rmSync(this.path, { force: true });
  }
}
