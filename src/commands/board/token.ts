// Tokens for agents that crewtab does not start. Only their hashes are kept, where no sandboxed session can look.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import * as z from 'zod/mini';
import { requireAgent } from '../../rules/known-names.ts';
import { Draft } from '../../store/files/draft.ts';
import { ignoreLocalFiles, readNote, writeNote } from '../../store/local/notes.ts';
import { openTeam } from '../../store/read/team.ts';
import type { Actor } from '../../task/actor.ts';
import { command } from '../command.ts';
import { described, name, optional } from '../inputs.ts';

const noteOf = (agent: string): string => `api-tokens/${encodeURIComponent(agent)}`;

export const newSecret = (): string => randomBytes(24).toString('hex');
export const digestOf = (token: string): string => createHash('sha256').update(token).digest('hex');

export function matchesDigest(token: string, digest: string): boolean {
  return timingSafeEqual(Buffer.from(digestOf(token)), Buffer.from(digest));
}

const storedDigest = (root: string, agent: string): string | null =>
  readNote(root, noteOf(agent), z.string().check(z.regex(/^[0-9a-f]{64}$/)));

/** Null if the token is unknown, is revoked, or is of an agent that has left the team. */
export async function agentOfToken(root: string, token: string): Promise<Actor | null> {
  const name = /^([\w-]{1,100})\.[0-9a-f]+$/.exec(token)?.[1];
  const digest = name && storedDigest(root, name);
  if (!name || !digest || !matchesDigest(token, digest)) return null;
  const { settings } = await openTeam(new Draft(root));
  return settings.agents.includes(name) ? { kind: 'agent', name, session: null } : null;
}

export const token = command({
  name: 'token',
  summary: 'Make the API token of an agent that runs outside crewtab. It replaces the one before',
  callers: ['owner'],
  input: z.strictObject({
    agent: described(name, 'The agent that the token acts as'),
    revoke: optional(z.boolean(), 'End its token, and make no new one'),
  }),
  async run({ root }, { agent, revoke = false }): Promise<{ agent: string; token: string | null }> {
    // Revoking works with broken settings, and for an agent that has left.
    if (!revoke || storedDigest(root, agent) === null) requireAgent(agent, (await openTeam(new Draft(root))).settings);
    const token = revoke ? null : `${agent}.${newSecret()}`;
    ignoreLocalFiles(root);
    writeNote(root, noteOf(agent), token && digestOf(token));
    return { agent, token };
  },
});
