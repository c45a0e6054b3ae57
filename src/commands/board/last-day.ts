import * as z from 'zod/mini';
import { lastDay, type Spending } from '../../schedule/spending.ts';
import { Draft } from '../../store/files/draft.ts';
import { isAlive, listSessions } from '../../store/local/sessions.ts';
import { openTeam } from '../../store/read/team.ts';
import { readSpending } from '../../store/records/records.ts';
import { DAY, timestamp } from '../../task/time.ts';
import { command } from '../command.ts';

export interface Span extends Pick<Spending, 'agent' | 'mode' | 'task' | 'started' | 'usd'> {
  /** Both are null while it runs. */
  ended: string | null;
  outcome: string | null;
}

export interface Day {
  now: string;
  agents: string[];
  sessions: Span[];
}

export const daySessions = command({
  name: 'sessions',
  summary: 'Every call of a model in the last 24 hours, those that are running too',
  callers: 'anyone',
  input: z.strictObject({}),
  async run({ root, now }): Promise<Day> {
    const files = new Draft(root);
    const { settings } = await openTeam(files);
    const rows = lastDay(readSpending(files, now() - DAY), now());
    const running = listSessions(root)
      .filter((session) => isAlive(root, session) && !rows.some((row) => row.session === session.id))
      .flatMap(({ agent, mode, task, startedAt }): Span[] =>
        mode === 'gate' || mode === 'publish'
          ? []
          : [{ agent, mode, task: task ?? '', started: startedAt, usd: null, ended: null, outcome: null }],
      );
    const ended = rows.map(({ agent, mode, task, started, usd, ended, outcome }) => ({
      agent,
      mode,
      task,
      started,
      usd,
      ended,
      outcome,
    }));
    const sessions = [...ended, ...running];
    const agents = [...new Set([...settings.agents, ...sessions.map(({ agent }) => agent)])];
    return { now: timestamp(now()), agents, sessions };
  },
});
