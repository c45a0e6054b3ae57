import { ownsThisProcess } from '../os/process-table.ts';
import { callFolder, listSessions, type Session, sessionOfToken } from '../store/local/sessions.ts';
import { type Actor, OWNER } from '../task/actor.ts';
import { Refusal } from '../task/problem.ts';

export function sessionOver(cause: string): Refusal {
  return new Refusal(`This session can write nothing: ${cause}`, ['Stop work and exit.'], 'forbidden');
}

export function actorOf({ id, mode, agent, task }: Session): Actor {
  if (mode === 'gate' || mode === 'publish')
    throw new Refusal("A project's own commands may not change the team", [], 'forbidden');
  return { kind: 'agent', name: agent, session: { id, mode, task } };
}

/** Each look reads all of the machine's processes, so the first is for every session at once. */
function sessionOfProcess(root: string): Session | undefined {
  const sessions = listSessions(root);
  const isIn = (...some: Session[]): boolean => ownsThisProcess(...some.map(({ id }) => callFolder(root, id)));
  return isIn(...sessions) ? sessions.find((session) => isIn(session)) : undefined;
}

/** A process that a session started is that agent, with its token or without. Any other is the owner. */
export function identifyCaller(root: string): Actor {
  const token = process.env.CREWTAB_TOKEN;
  const session = token ? sessionOfToken(root, token) : sessionOfProcess(root);
  if (session) return actorOf(session);
  if (token || process.env.CREWTAB_MODE) throw sessionOver('it has ended');
  return OWNER;
}
