import * as z from 'zod/mini';
import { type GitHub, unless } from './api.ts';

export const SIGN: string =
  "Set commit.gpgSign and user.signingKey in the project's git config, with a key that GitHub knows for your address.";

/** By a ruleset, or by the older protection, which only an admin may read. */
export async function requiresSignatures(hub: GitHub, branch: string): Promise<boolean> {
  const rules = await unless(
    [403, 404],
    hub.list('/rules/branches/{branch}', z.object({ type: z.string() }), { branch }),
  );
  if (rules?.some(({ type }) => type === 'required_signatures')) return true;
  const path = '/branches/{branch}/protection/required_signatures';
  const older = await unless([403, 404], hub.call('GET', path, z.object({ enabled: z.boolean() }), { branch }));
  return older?.enabled === true;
}
