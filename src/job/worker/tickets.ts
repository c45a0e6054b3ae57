// What BullMQ carries is a ticket, which holds no job. A worker that draws one asks the hub for the job, and the hub
// answers only the first that asks. So a ticket may be lost, or drawn twice, and no attempt runs twice.
import * as z from 'zod/mini';
import { VERSION } from './presence.ts';
import { PREFIX } from './redis.ts';

export const ticketSchema = z.object({
  id: z.string().check(z.regex(/^\w+$/)),
  /** For the worker's own log. */
  about: z.string(),
  /** How long the hub bears a worker's silence. */
  leaseMs: z.number(),
});
export type Ticket = z.infer<typeof ticketSchema>;

export const requestSchema = z.object({ line: z.string(), worker: z.string() });

/** A worker never meets a job of another version. */
export const queueName = (label: string): string => `${label}@${VERSION}`;
/** It exists while the hub still waits for a worker, and names those that it would take, one to a line. */
export const wantedKey = (ticket: string): string => `${PREFIX}:wanted:${ticket}`;
export const requestsKey = (ticket: string): string => `${PREFIX}:requests:${ticket}`;
