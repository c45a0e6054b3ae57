// One end of the talk between a supervisor and its job on a worker. Either asks, either answers, and either gives the
// other up when it has been silent for too long.
import * as z from 'zod/mini';
import { messageOf, Refusal } from '../../task/problem.ts';

/** The other end is gone. It is no fault of the task. */
export class Lost extends Refusal {}
/** The worker could not get as far as the project's code, and no other task would fare better. */
export class Unfit extends Refusal {}

export interface Method<Input, Output> {
  name: string;
  input: z.ZodMiniType<Input>;
  output: z.ZodMiniType<Output>;
}

const messageSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('call'), id: z.nullable(z.number()), name: z.string(), input: z.unknown() }),
  z.object({ kind: z.literal('answer'), id: z.number(), output: z.unknown() }),
  z.object({ kind: z.literal('error'), id: z.number(), text: z.string() }),
  z.object({ kind: z.literal('alive') }),
  z.object({ kind: z.literal('over'), reason: z.string() }),
]);
type Message = z.infer<typeof messageSchema>;

export const farewell = (reason: string): string => JSON.stringify({ kind: 'over', reason } satisfies Message);

export interface Peer {
  ask<Input, Output>(method: Method<Input, Output>, input: Input): Promise<Output>;
  /** With no answer. Calls are taken up in the order in which they were made. */
  tell<Input>(method: Method<Input, null>, input: Input): void;
  answer<Input, Output>(method: Method<Input, Output>, how: (input: Input) => Output | Promise<Output>): void;
  hear(text: string): void;
  /** Aborts when the talk is over. From then on nothing is heard, so whatever comes late is refused. */
  over: AbortSignal;
  /** Resolves when the calls that were being answered have ended. */
  close(reason: string): Promise<void>;
}

export interface Patience {
  ms: number;
  now(): number;
  /** The reason to give when it runs out. */
  reason: string;
}

export function openPeer(sendText: (text: string) => void, patience: Patience): Peer {
  const over = new AbortController();
  const methods = new Map<string, (input: unknown) => Promise<unknown>>();
  const asked = new Map<number, { resolve(output: unknown): void; reject(error: unknown): void }>();
  const answering = new Set<Promise<unknown>>();
  let [count, lastHeard] = [0, patience.now()];
  let parted: Promise<void> | undefined;

  function send(message: Message): void {
    if (!over.signal.aborted) sendText(JSON.stringify(message));
  }

  function end(reason: string): void {
    if (over.signal.aborted) return;
    clearInterval(timer);
    over.abort(new Lost(reason));
    for (const { reject } of asked.values()) reject(over.signal.reason);
    // The hub may start the task again at this word, so it waits until the agent has ended.
    parted = Promise.all(answering).then(() => sendText(farewell(reason)));
  }

  function isOver(): boolean {
    if (patience.now() - lastHeard > patience.ms) end(patience.reason);
    return over.signal.aborted;
  }

  const timer = setInterval(() => isOver() || send({ kind: 'alive' }), patience.ms / 10);

  function take({ id, name, input }: Extract<Message, { kind: 'call' }>): void {
    const answered = (methods.get(name)?.(input) ?? Promise.reject(new Error(`There is no ${name} here`)))
      .then(
        (output) => id !== null && send({ kind: 'answer', id, output }),
        (error: unknown) => (id === null ? end(messageOf(error)) : send({ kind: 'error', id, text: messageOf(error) })),
      )
      .finally(() => answering.delete(answered));
    answering.add(answered);
  }

  return {
    over: over.signal,
    async ask<Input, Output>(method: Method<Input, Output>, input: Input): Promise<Output> {
      over.signal.throwIfAborted();
      const id = ++count;
      const answer = new Promise((resolve, reject) => asked.set(id, { resolve, reject }));
      send({ kind: 'call', id, name: method.name, input });
      return method.output.parse(await answer.finally(() => asked.delete(id)));
    },
    tell: ({ name }, input) => send({ kind: 'call', id: null, name, input }),
    answer: (method, how) => void methods.set(method.name, async (input) => how(method.input.parse(input))),
    hear(text): void {
      // First, because a process that was frozen wakes to a backlog.
      if (isOver()) return;
      lastHeard = patience.now();
      const message = messageSchema.parse(JSON.parse(text));
      if (message.kind === 'call') take(message);
      else if (message.kind === 'answer') asked.get(message.id)?.resolve(message.output);
      else if (message.kind === 'error') asked.get(message.id)?.reject(new Refusal(message.text));
      else if (message.kind === 'over') end(message.reason);
    },
    async close(reason): Promise<void> {
      end(reason);
      await parted;
    },
  };
}
