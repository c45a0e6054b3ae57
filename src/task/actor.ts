export type Mode = 'triage' | 'work' | 'review' | 'plan';

export interface SessionIdentity {
  id: string;
  mode: Mode;
  task: string | null;
}

/** Who acts. `crewtab` is the program itself, applying a rule in an agent's name. */
export type Actor =
  | { kind: 'owner' }
  | { kind: 'agent'; name: string; session: SessionIdentity | null }
  | { kind: 'crewtab'; name: string };

export const OWNER: Actor = { kind: 'owner' };

export function crewtabFor(name: string): Actor {
  return { kind: 'crewtab', name };
}

export function nameOf(actor: Actor): string {
  return actor.kind === 'owner' ? 'owner' : actor.name;
}

export function agentIdentity(name: string): { name: string; email: string } {
  return { name, email: `${name}@crewtab.invalid` };
}
