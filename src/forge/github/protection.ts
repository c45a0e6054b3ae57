import * as z from 'zod/mini';
import { type GitHub, unless } from './api.ts';

export const SIGN: string =
  "Set commit.gpgSign and user.signingKey in the project's git config, with a key that GitHub knows for your address.";

export interface Rules {
  requiresSignatures: boolean;
  /** How many its rulesets ask for. */
  approvals: number;
  /** A ruleset that the token may pass asks for a code owner's approval. Where it may not, GitHub's state tells. */
  codeOwners: boolean;
  /** A ruleset asks that every conversation is resolved. */
  resolution: boolean;
  /** The ways to merge that it allows. */
  methods: string[];
}

const rule = z.object({
  type: z.string(),
  ruleset_id: z.nullish(z.number()),
  parameters: z.nullish(
    z.object({
      allowed_merge_methods: z.nullish(z.array(z.string())),
      required_approving_review_count: z.nullish(z.number()),
      require_code_owner_review: z.nullish(z.boolean()),
      required_review_thread_resolution: z.nullish(z.boolean()),
    }),
  ),
});
const toggle = z.optional(z.object({ enabled: z.boolean() }));
const protection = z.object({ required_signatures: toggle, required_linear_history: toggle });

async function mayPass(hub: GitHub, { ruleset_id: id }: z.infer<typeof rule>): Promise<boolean> {
  const ruleset = z.object({ current_user_can_bypass: z.nullish(z.string()) });
  return (await unless([403, 404], hub.call('GET', `/rulesets/${id}`, ruleset)))?.current_user_can_bypass !== 'never';
}

/** From the rulesets, and from the older protection, which only an admin may read and only an admin may pass. */
export async function readRules(hub: GitHub, branch: string): Promise<Rules> {
  const rules = (await unless([403, 404], hub.list('/rules/branches/{branch}', rule, { branch }))) ?? [];
  const older = await unless([403, 404], hub.call('GET', '/branches/{branch}/protection', protection, { branch }));
  const has = (name: keyof z.infer<typeof protection>): boolean =>
    older?.[name]?.enabled === true || rules.some(({ type }) => type === name);
  const forOwners = rules.filter(({ parameters }) => parameters?.require_code_owner_review);
  const methods = ['squash', 'rebase', ...(has('required_linear_history') ? [] : ['merge'])];
  return {
    requiresSignatures: has('required_signatures'),
    approvals: Math.max(0, ...rules.map(({ parameters }) => parameters?.required_approving_review_count ?? 0)),
    codeOwners: (await Promise.all(forOwners.map((one) => mayPass(hub, one)))).includes(true),
    resolution: rules.some(({ parameters }) => parameters?.required_review_thread_resolution),
    methods: methods.filter((one) =>
      rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(one) ?? true),
    ),
  };
}

/** A pull request's state does not show this, since it does not know the method. Null if the rules allow it. */
export function methodFault({ methods }: Rules, branch: string, method: string): [cause: string, mend: string] | null {
  if (methods.includes(method)) return null;
  return [
    `The rules of ${branch} do not allow the method "${method}"`,
    `Set github.merge_method to ${methods.join(' or ') || 'one that they allow'}.`,
  ];
}
