// commands/: each use case once, with its input, who may call it and what it does. It may import every layer below.

import * as z from 'zod/mini';
import type { Runtime } from '../rules/runtime.ts';
import { refuseSecrets } from '../store/read/secrets.ts';
import { type Actor, type Mode, OWNER } from '../task/actor.ts';
import { Refusal } from '../task/problem.ts';
import { identifyCaller } from './caller.ts';

export interface Context extends Runtime {
  actor: Actor;
}

/** An agent is known by the kind of session that it is in. `outside` is one that crewtab did not start. */
export type Caller = 'owner' | Mode | 'outside';

export interface Command<Input, Output> {
  name: string;
  summary: string;
  input: z.ZodMiniType<Input> & { shape: Record<string, z.core.$ZodType> };
  /** `anyone` is for commands that change nothing. */
  callers: Caller[] | 'anyone';
  run(context: Context, input: Input): Promise<Output>;
}

export function command<Input, Output>(definition: Command<Input, Output>): Command<Input, Output> {
  return definition;
}

export function callerOf(actor: Actor): Caller {
  return actor.kind === 'agent' ? (actor.session?.mode ?? 'outside') : 'owner';
}

export function mayCall({ callers }: Pick<Command<unknown, unknown>, 'callers'>, actor: Actor): boolean {
  return callers === 'anyone' || callers.includes(callerOf(actor));
}

function validate<Input>({ name, input }: Pick<Command<Input, unknown>, 'name' | 'input'>, raw: unknown): Input {
  const parsed = input.safeParse(raw, { error: z.locales.en().localeError });
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${String(path[0])}: ${message}` : message,
  );
  throw new Refusal(causes.join('\n'), [`See crewtab ${name} --help.`], 'usage');
}

/** The one way in for every front end. Without an `actor`, the caller is whoever runs this process. */
export async function perform<Input, Output>(
  definition: Command<Input, Output>,
  runtime: Runtime & { actor?: Actor },
  raw: unknown,
): Promise<Output> {
  if (definition.callers === 'anyone')
    return definition.run({ ...runtime, actor: runtime.actor ?? OWNER }, validate(definition, raw));
  const actor = runtime.actor ?? identifyCaller(runtime.root);
  if (!mayCall(definition, actor)) {
    const help =
      actor.kind === 'owner'
        ? 'It is for an agent in a session.'
        : 'If you need it done, block your task and give the reason.';
    throw new Refusal(`You may not use ${definition.name} here`, [help], 'forbidden');
  }
  // Before an error can quote it, or a later commit of crewtab's can carry it.
  if (actor.kind === 'owner') await refuseSecrets(runtime.root, JSON.stringify(raw ?? {}));
  return definition.run({ ...runtime, actor }, validate(definition, raw));
}
