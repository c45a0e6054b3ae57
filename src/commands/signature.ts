import { personIdentity } from '../store/git/repository.ts';
import type { Context } from './command.ts';

/** An agent's name, or the name that git knows the person by. */
export async function signature({ actor, root }: Context): Promise<string> {
  return actor.kind === 'owner' ? (await personIdentity(root, 'AUTHOR')).name : actor.name;
}
