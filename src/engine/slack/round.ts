// One turn at Slack: on the host only, one process at a time, and for a few seconds at most.
import { join } from 'node:path';
import { waitForLock } from '../../os/lock.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { SlackAccess } from '../../slack/client.ts';
import { Draft } from '../../store/files/draft.ts';
import { RUN } from '../../store/files/layout.ts';
import { locateRepository, type Repository } from '../../store/git/repository.ts';
import { noteDeliveryFailure } from '../../store/outbox/notices.ts';
import { SlackState } from '../../store/outbox/slack-state.ts';
import type { TeamSettings } from '../../store/read/last-settings.ts';
import { otherHost } from '../../store/records/host-clone.ts';
import { DAY, SECOND } from '../../task/time.ts';
import { type Channel, channelsOf, type SlackSettings } from '../../team/slack-settings.ts';

interface Setup {
  runtime: Runtime;
  team: TeamSettings;
  slack: SlackSettings;
  access: SlackAccess;
}

export interface Round extends Setup {
  repository: Repository;
  channels: Channel[];
  state: SlackState;
}

const PATIENCE: number = 2 * SECOND;
const SLOW: number = SECOND;
const REST: number = 30 * SECOND;

/** By team, when this process last waited in vain. A heartbeat that met a hang while listening does not wait again. */
const hungAt: Map<string, number> = new Map();

/** By team and channel, when its last call was slow. Until one is quick, this process's rounds take one step each. */
const slowAt: Map<string, number> = new Map();

/** A channel's calls in a round. Channels go side by side, so each has its own time. */
export class Calls {
  private readonly round: Round;
  private readonly key: string;
  private waited: number = 0;

  constructor(round: Round, channel: Channel) {
    this.round = round;
    this.key = `${round.runtime.root} ${channel.key}`;
  }

  get hasTime(): boolean {
    return this.waited < PATIENCE && Math.abs(this.round.runtime.now() - (slowAt.get(this.key) ?? 0)) >= REST;
  }

  async make<T>(call: (access: SlackAccess) => Promise<T>): Promise<T> {
    const { access, runtime } = this.round;
    const began = performance.now();
    try {
      return await call(access);
    } catch (error) {
      if (performance.now() - began >= PATIENCE) hungAt.set(runtime.root, runtime.now());
      throw error;
    } finally {
      const took = performance.now() - began;
      this.waited += took;
      if (took >= SLOW) slowAt.set(this.key, runtime.now());
      else slowAt.delete(this.key);
    }
  }
}

export async function runRound(setup: Setup, work: (round: Round) => Promise<void>): Promise<void> {
  const { runtime, team, slack } = setup;
  const { root } = team;
  if (Math.abs(runtime.now() - (hungAt.get(runtime.root) ?? 0)) < REST) return;
  const lock = await waitForLock(join(root, RUN, 'slack.lock'), PATIENCE);
  if (lock === null) return;
  try {
    // A record of the host that cannot be read is itself something to tell.
    const host = otherHost({ files: new Draft(root) }).catch(() => null);
    const [repository, machine] = await Promise.all([locateRepository(root), host]);
    const state = new SlackState(repository);
    if (machine !== null) {
      // Should this clone become the host again, it must first see what the other has posted.
      noteDeliveryFailure(root, null);
      return state.forget();
    }
    const channels = channelsOf(slack, team.settings.agents);
    state.keepOnly(channels.map(({ key }) => key));
    if (slack.allow.length === 0) {
      for (const { key } of channels) Object.assign(state.of(key), { heard: null, requests: [] });
    }
    await work({ ...setup, repository, channels, state }).finally(() => state.save());
  } finally {
    lock.release();
  }
}

/** Slack asks for seconds or minutes, so a longer wait was set by a clock that was ahead. */
export const mustWait = (until: number, now: number): boolean => until > now && until < now + DAY;

/** All have ended before a failure is thrown, so that none outlives the lock. */
export async function sideBySide<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const failed = (await Promise.allSettled(items.map(work))).find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
}
