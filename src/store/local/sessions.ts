// A folder in .crewtab/run/sessions for each session that is not closed yet. Its supervisor holds its lock.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { hasCode, listFolder, readText, writeAtomically } from '../../os/files.ts';
import { isLocked, type Lock, tryLock } from '../../os/lock.ts';
import { Refusal } from '../../task/problem.ts';
import { runner } from '../../team/values.ts';
import { hashOf } from '../files/cache.ts';
import { SESSIONS, TRANSCRIPTS } from '../files/layout.ts';
import { readJson } from './notes.ts';

const common = { id: z.string(), agent: z.string(), startedAt: z.iso.datetime() };
const withModel = { engine: z.object({ runner, model: z.string() }), budgetUsd: z.number() };
const withNoModel = { engine: z.null(), budgetUsd: z.literal(0) };
const onTask = {
  task: z.string(),
  project: z.nullable(z.string()),
  /** The task's Attempts once this session is counted. */
  attempt: z.number(),
  resumed: z.boolean(),
};

const sessionSchema = z.discriminatedUnion('mode', [
  z.object({ ...common, mode: z.literal('triage'), ...withModel, task: z.null(), project: z.null() }),
  z.object({ ...common, mode: z.literal('work'), ...withModel, ...onTask }),
  z.object({ ...common, mode: z.literal('review'), ...withModel, ...onTask }),
  z.object({ ...common, mode: z.literal('plan'), ...withModel, ...onTask }),
  z.object({ ...common, mode: z.literal('gate'), ...withNoModel, ...onTask }),
  z.object({ ...common, mode: z.literal('publish'), ...withNoModel, task: z.null(), project: z.string() }),
]);
export type Session = z.infer<typeof sessionSchema>;

/** crewtab 0.1 wrote a publish as a gate with no task, and one may be running when crewtab is upgraded. */
const storedSession = z.union([
  sessionSchema,
  z.pipe(
    z.object({ ...common, mode: z.literal('gate'), ...withNoModel, task: z.null(), project: z.string() }),
    z.transform((session): Session => ({ ...session, mode: 'publish' })),
  ),
]);

export type SessionOf<Mode extends Session['mode']> = Extract<Session, { mode: Mode }>;
/** An agent at work on a task, reviewing one, or planning a goal. */
export type TaskSession = SessionOf<'work' | 'review' | 'plan'>;
export type NewSession<Kind = Session> = Kind extends Session ? Omit<Kind, 'id'> : never;

export interface OpenSession<Kind extends Session = Session> {
  session: Kind;
  lock: Lock;
}

export const sessionFolder = (root: string, id: string): string => join(root, SESSIONS, id);
/** The part of a session's folder that its runner works in. */
export const callFolder = (root: string, id: string): string => join(sessionFolder(root, id), 'call');
const lockPath = (root: string, id: string): string => join(sessionFolder(root, id), 'lock');

/** Call under the team's lock. The session is alive for as long as someone holds the returned lock. */
export function openSession<Details extends NewSession>(
  root: string,
  details: Details,
): { session: Details & { id: string }; lock: Lock } {
  const stamp = details.startedAt.replaceAll(':', '');
  const id = `${stamp}-${details.task ?? details.agent}-${details.mode}-${randomBytes(3).toString('hex')}`;
  mkdirSync(callFolder(root, id), { recursive: true, mode: 0o700 });
  const lock = tryLock(lockPath(root, id));
  if (lock === null) throw new Refusal(`The lock of the new session ${id} is taken`);
  const session = { id, ...details };
  writeAtomically(join(sessionFolder(root, id), 'session.json'), JSON.stringify(session), { durable: true });
  return { session, lock };
}

export function readSession(root: string, id: string): Session | null {
  return /^[\w-]+$/.test(id) ? readJson(join(sessionFolder(root, id), 'session.json'), storedSession) : null;
}

/** Alive or not, oldest first. */
export function listSessions(root: string): Session[] {
  return listFolder(join(root, SESSIONS)).flatMap((id) => readSession(root, id) ?? []);
}

/** What is left when a process dies while it opens or removes a session. */
export function strayFolders(root: string): string[] {
  return listFolder(join(root, SESSIONS)).filter((id) => /^[\w-]+$/.test(id) && readSession(root, id) === null);
}

export function isAlive(root: string, session: Session): boolean {
  return isLocked(lockPath(root, session.id));
}

/** Takes over a session whose supervisor is gone. Null if it has one. */
export function adoptSession(root: string, session: Session): Lock | null {
  const lock = readSession(root, session.id) === null ? null : tryLock(lockPath(root, session.id));
  if (lock === null || readSession(root, session.id) !== null) return lock;
  lock.release();
  removeSession(root, session.id);
  return null;
}

/** Keeps the raw transcript, outside git. */
export function removeSession(root: string, id: string): void {
  const transcript = join(callFolder(root, id), 'transcript.jsonl');
  if (existsSync(transcript)) {
    mkdirSync(join(root, TRANSCRIPTS), { recursive: true, mode: 0o700 });
    renameSync(transcript, join(root, TRANSCRIPTS, `${id}.jsonl`));
  }
  rmSync(join(sessionFolder(root, id), 'session.json'), { force: true });
  rmSync(sessionFolder(root, id), { recursive: true, force: true, maxRetries: 3 });
}

/** Small notes on a session that must outlive its supervisor. */
export type SessionNote =
  | 'supervisor'
  | 'token'
  | 'start'
  | 'usage'
  | 'result'
  | 'stop'
  | 'shown'
  | 'incomplete-approval'
  | 'worker'
  | 'failed-on';

export const sessionNotePath = (root: string, id: string, name: SessionNote): string =>
  join(sessionFolder(root, id), `${name}.json`);

export function readSessionNote<T>(root: string, id: string, name: SessionNote, schema: z.ZodMiniType<T>): T | null {
  return readJson(sessionNotePath(root, id, name), schema);
}

export function writeSessionNote(root: string, id: string, name: SessionNote, value: unknown): void {
  if (readSession(root, id) === null) return;
  const path = sessionNotePath(root, id, name);
  try {
    writeAtomically(path, JSON.stringify(value), { durable: name === 'start' });
  } catch (error) {
    if (name !== 'stop' || !hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
    // An agent that has filled the disk must still be stoppable, and an empty file needs no room.
    writeFileSync(path, '');
  }
}

/** Why the session was told to end. Null if it was not. */
export function stopReason(root: string, id: string): string | null {
  return existsSync(sessionNotePath(root, id, 'stop'))
    ? (readSessionNote(root, id, 'stop', z.string()) ?? 'It was stopped')
    : null;
}

export const liveLogPath = (root: string, id: string): string => join(sessionFolder(root, id), 'session.log');

export function readLiveLog(root: string, id: string): string {
  return readText(liveLogPath(root, id)) ?? '';
}

/** Only the hash is kept, so one session cannot read another's token from here. */
export function issueToken(root: string, id: string): string {
  const token = `${id}.${randomBytes(24).toString('hex')}`;
  writeSessionNote(root, id, 'token', hashOf(token));
  return token;
}

export function sessionOfToken(root: string, token: string): Session | null {
  const session = readSession(root, token.split('.')[0] ?? '');
  return session !== null && readSessionNote(root, session.id, 'token', z.string()) === hashOf(token) ? session : null;
}
