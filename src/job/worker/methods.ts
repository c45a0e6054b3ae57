// All that a supervisor and its job on a worker ask of each other. Both run the same version, so a job, its events and
// its result pass as they are. What names a file or a commit is checked.
import * as z from 'zod/mini';
import { looseSchema } from '../../task/unfinished.ts';
import type { Job, JobEvent, Results } from '../job.ts';
import type { FromAgent, ToAgent } from '../sandbox/reports.ts';
import type { Method } from './peer.ts';

const method = <Input, Output>(
  name: string,
  input: z.ZodMiniType<Input>,
  output: z.ZodMiniType<Output>,
): Method<Input, Output> => ({ name, input, output });

const asSent = <Value>(): z.ZodMiniType<Value> =>
  z.custom<Value>((value) => typeof value === 'object' && value !== null);
const nothing = z.null();
const words = z.nullable(z.string());
const objectName = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
/** Bytes that the other end has ready, to be had with `READ`. */
const parcel = z.number();

export const staysInside = (path: string): boolean =>
  path.split('/').every((name) => !['', '.', '..', '.git'].includes(name.toLowerCase()));

const file = z.object({
  path: z.string().check(z.refine(staysInside)),
  hash: z.string(),
  isProgram: z.boolean(),
  parcel,
});
export type OfferedFile = z.infer<typeof file>;

const largeFile = z.object({ oid: objectName, parcel });
export type LargeFile = z.infer<typeof largeFile>;

const addedSubmodule = z.object({ commit: objectName, files: z.array(file) });
export type AddedSubmodule = z.infer<typeof addedSubmodule>;

/** A git folder: a project's, or one of its submodules'. */
const store = z.object({
  /** From the project's git folder. */
  place: z.string(),
  refs: z.record(z.string(), objectName),
  /** Those that the job will check out. */
  commits: z.array(objectName),
  shallow: words,
  /** Null if it does not use LFS. */
  large: z.nullable(z.array(largeFile)),
});
export type Store = z.infer<typeof store>;

const code = z.object({ subfolder: z.string(), origin: words, stores: z.array(store), added: z.array(addedSubmodule) });
export type Code = z.infer<typeof code>;

const order = z.object({
  job: asSent<Exclude<Job, { mode: 'triage' | 'publish' }>>(),
  session: z.string().check(z.regex(/^[\w-]+$/)),
  /** Tells this team from others that the worker serves. */
  team: objectName,
  /** The team's folder on the hub, as the prompts name it, and what the job needs from it. */
  root: z.string(),
  teamFiles: z.array(file),
  /** The folder of a task with no project. */
  output: z.array(file),
  visible: z.array(z.string()),
});
export type Order = z.infer<typeof order>;

const delivery = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('commit'),
    commit: objectName,
    pack: parcel,
    large: z.array(largeFile),
    added: z.array(addedSubmodule),
    loose: looseSchema,
    checkpoint: words,
  }),
  z.object({ kind: z.literal('files'), files: z.array(file) }),
  z.object({ kind: z.literal('failed'), reason: z.string() }),
]);
export type Delivery = z.infer<typeof delivery>;

export type Outcome<Mode extends Job['mode']> = { result: Results[Mode] } | { unfit: string };

// The hub asks these.
export const runMethod = <Mode extends Job['mode']>(): Method<Order, Outcome<Mode>> => method('run', order, asSent());
export const STOP = method('stop', nothing, nothing);
export const TO_AGENT = method('to-agent', z.object({ line: z.number(), message: asSent<ToAgent>() }), nothing);

// The worker asks these.
export const EVENT = method('event', asSent<JobEvent>(), nothing);
export const CAUGHT_UP = method('caught-up', nothing, nothing);
export const FROM_AGENT = method('from-agent', z.object({ line: z.number(), message: asSent<FromAgent>() }), nothing);
export const SETTLED = method('settled', nothing, nothing);
export const UNREAD = method('unread', nothing, words);
export const REMINDER = method('reminder', nothing, words);
export const CODE = method('code', z.string(), code);
export const PACK = method(
  'pack',
  z.object({ project: z.string(), place: z.string(), wants: z.array(objectName), haves: z.array(objectName) }),
  parcel,
);
export const DELIVER = method('deliver', delivery, nothing);

/** Either asks it. The next piece in base64, and whether more follows. */
export const READ = method('read', parcel, z.object({ piece: z.string(), more: z.boolean() }));
