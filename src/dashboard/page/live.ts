// The page asks the server to say when the team changes, and then reads again whatever is on screen.

import { type Signal, signal } from '@preact/signals';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Versions } from '../../commands/board/changes.ts';
import { messageOf } from '../../task/problem.ts';
import { Failure, get, withQuery } from './api.ts';

export type Connection = 'connecting' | 'live' | 'lost' | 'signed-out';

export const connection: Signal<Connection> = signal<Connection>('connecting');
const rounds: Record<keyof Versions, Signal<number>> = { team: signal(0), logs: signal(0) };

export function refresh(): void {
  rounds.team.value = performance.now();
}

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export async function followTeam(): Promise<never> {
  let seen: Versions = { team: '', logs: '' };
  for (;;) {
    // A browser has six connections to a host, so tabs in the background must not hold one each.
    while (document.hidden && seen.team !== '') await sleep(200);
    try {
      const now = await get<Versions>(withQuery('/changes', { ...seen }));
      // When nothing has changed time has still passed, and a heartbeat may now be overdue.
      if (now.team !== seen.team || now.logs === seen.logs) refresh();
      else rounds.logs.value = performance.now();
      connection.value = 'live';
      seen = now;
      await sleep(150);
    } catch (error) {
      connection.value = error instanceof Failure && error.status === 401 ? 'signed-out' : 'lost';
      seen = { team: '', logs: '' };
      await sleep(1500);
    }
  }
}

export interface Live<T> {
  /** The last answer, which stays while the next is on its way or fails. */
  data: T | null;
  error: string | null;
}

const SLOW_MS: number = 1000;

/** The server shares its machine with the agents, so a page that is slow to read is not read all the time. */
async function rest(tookMs: number, isOtherWanted: () => boolean): Promise<void> {
  const until = performance.now() + 3 * (tookMs - SLOW_MS);
  while (performance.now() < until && !isOtherWanted()) await sleep(100);
}

/** One request at a time: changes that come meanwhile cost one more, however many they are. */
export function useLive<T>(path: string, follows: keyof Versions = 'team'): Live<T> {
  const [live, setLive] = useState<Live<T>>({ data: null, error: null });
  const wanted = useRef<{ path: string | null; isBusy: boolean }>({ path: null, isBusy: false });
  const [team, own] = [rounds.team.value, rounds[follows].value];
  useEffect(() => {
    const state = wanted.current;
    const read = async (): Promise<void> => {
      state.isBusy = true;
      for (let next = state.path; next !== null; next = state.path) {
        state.path = null;
        const began = performance.now();
        await get<T>(next).then(
          (data) => setLive({ data, error: null }),
          (error: unknown) => {
            const isCutOff = error instanceof Failure && error.status === 0;
            if (!isCutOff) setLive(({ data }) => ({ data, error: messageOf(error) }));
          },
        );
        await rest(performance.now() - began, () => state.path !== null && state.path !== next);
      }
      state.isBusy = false;
    };
    if (team === 0) return;
    state.path = path;
    if (!state.isBusy) void read();
  }, [path, team, own]);
  return live;
}
