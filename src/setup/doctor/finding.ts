import type { Probe } from '../../os/probe.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { Team } from '../../store/read/team.ts';

export interface Finding {
  /** A fault keeps the team from working as it is set up to. A note is about something optional. */
  level: 'ok' | 'note' | 'fault';
  detail: string;
  mend: string | null;
}

export const ok = (detail: string): Finding => ({ level: 'ok', detail, mend: null });
export const note = (detail: string, mend: string): Finding => ({ level: 'note', detail, mend });
export const fault = (detail: string, mend: string): Finding => ({ level: 'fault', detail, mend });

export const fromProbe = ({ ok, detail, mend }: Probe): Finding => ({ level: ok ? 'ok' : 'fault', detail, mend });

/** A refusal's message is its cause, then the way out on indented lines. */
export function fromMessage(message: string, level: Finding['level'] = 'fault'): Finding {
  const [detail = '', ...help] = message.split('\n').map((line) => line.trim());
  return { level, detail, mend: help.join('\n') || 'Mend that, then run crewtab doctor again.' };
}

/** What a check of a team with readable settings gets. */
export interface Patient {
  runtime: Runtime;
  team: Team;
  /** What a heartbeat's environment holds under cron, with .env. */
  cronEnv: Record<string, string | undefined>;
}
