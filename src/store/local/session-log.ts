import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { AgentEvent, Usage } from '../../job/agent-call.ts';
import { hasCode, readText } from '../../os/files.ts';
import { oneLine } from '../../task/notices.ts';
import { timestamp } from '../../task/time.ts';
import { logFolder } from '../files/layout.ts';
import type { Session } from './sessions.ts';

type Level = 'INFO' | 'WARN';

const TYPES = {
  work: 'dedicated_work_session',
  review: 'review_session',
  plan: 'planning_session',
  triage: 'heartbeat',
};

/** A time marks a boundary or a transition. A step has `--`, because only its order is known. */
export function logLine(text: string, at: number | null = null, level: Level = 'INFO'): string {
  return `${level} ${at === null ? '--' : timestamp(at)} ${oneLine(text, 2000)}\n`;
}

export function startLine(mode: keyof typeof TYPES, agent: string, at: number): string {
  return logLine(`=== Session Start | Type: ${TYPES[mode]} | Agent: ${agent} ===`, at);
}

export function endLine(actions: string, at: number): string {
  return logLine(`=== Session End | Actions: ${oneLine(actions, 300)} ===`, at);
}

/** As a log and a commit's Cost trailer give it. */
export function exactCost(usd: number | null): string {
  return usd === null ? 'unknown' : `$${usd.toFixed(4)}`;
}

export function usageLine({ inputTokens, outputTokens, usd }: Usage): string {
  return logLine(
    `Cost: ${exactCost(usd)} | Tokens in: ${inputTokens ?? 'unknown'} | Tokens out: ${outputTokens ?? 'unknown'}`,
  );
}

function describe(event: Exclude<AgentEvent, { type: 'usage' | 'windows' }>): [string, Level] {
  switch (event.type) {
    case 'command':
      return [`Ran: ${event.command}`, 'INFO'];
    case 'file':
      return [`Changed: ${event.path}`, 'INFO'];
    case 'tool':
      return [`Used ${event.name}: ${event.detail}`, 'INFO'];
    case 'denied':
      return [`Denied ${event.name}: ${event.detail}`, 'WARN'];
    case 'text':
      return [`Said: ${event.text}`, 'INFO'];
    case 'warning':
      return [event.text, 'WARN'];
  }
}

const stepSchema = z.object({ type: z.enum(['command', 'file']), text: z.string() });
type Step = z.infer<typeof stepSchema>;

/** The log is for people. What crewtab needs of it again is kept beside it, a step to a line. */
const stepsPath = (liveLog: string): string => join(dirname(liveLog), 'steps.jsonl');

function readStep(line: string): Step | undefined {
  try {
    return stepSchema.parse(JSON.parse(line));
  } catch {
    // A supervisor that was killed may have left half a line.
    return undefined;
  }
}

/** A running session's commands, or the files that it changed, each once and in order. */
export function readSteps(liveLog: string, type: Step['type']): string[] {
  const steps = (readText(stepsPath(liveLog)) ?? '').split('\n').map(readStep);
  return [...new Set(steps.flatMap((step) => (step?.type === type ? step.text : [])))];
}

/** A log is committed, so its size is capped. Talk has a smaller share, and cannot crowd out commands and files. */
const ROOM = { talk: 50_000, steps: 1_000_000 };

export interface LiveLog {
  write(text: string, at?: number | null, level?: Level): void;
  event(event: AgentEvent): void;
}

export function appendToLog(path: string, line: string): void {
  try {
    appendFileSync(path, line);
  } catch (error) {
    // A session goes on without its log rather than lose its work.
    if (!hasCode(error, 'ENOSPC', 'ENOENT')) throw error;
  }
}

export function openLiveLog(path: string, redact: (text: string) => string): LiveLog {
  const room = { ...ROOM };
  // Secrets go before the line is cut, or half of one would stay.
  const safe = (text: string): string => redact(text.slice(0, 20_000));
  const line = (text: string, at: number | null, level: Level): string => logLine(safe(text), at, level);
  const keep = (type: Step['type'], text: string): void =>
    appendToLog(stepsPath(path), `${JSON.stringify({ type, text: oneLine(safe(text), 2000) })}\n`);
  return {
    write: (text, at = null, level = 'INFO') => appendToLog(path, line(text, at, level)),
    event(event): void {
      const share = event.type === 'text' ? 'talk' : 'steps';
      if (event.type === 'usage' || event.type === 'windows' || room[share] <= 0) return;
      if (event.type === 'command') keep('command', event.command);
      if (event.type === 'file') keep('file', event.path);
      const [text, level] = describe(event);
      const written = line(text, null, level);
      room[share] -= written.length;
      appendToLog(
        path,
        written + (room[share] > 0 ? '' : logLine(`The log has no room for more ${share}`, null, 'WARN')),
      );
    },
  };
}

export function logPath({ agent, id }: Pick<Session, 'agent' | 'id'>): string {
  return `${logFolder(agent)}/${id}.log`;
}
