import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { endMarked, endProcesses } from '../../os/end-processes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { callFolder, listSessions } from '../../store/local/sessions.ts';
import { openView } from '../../store/read/view.ts';
import { Refusal } from '../../task/problem.ts';
import { DEMO_MARK, type Stage } from './stage.ts';
import { type Scene, scenesAfter } from './story.ts';

const SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Supervisors are detached, so Ctrl-C does not reach them. */
async function endEverything({ folder, team }: Stage): Promise<void> {
  await endMarked(DEMO_MARK, folder);
  for (const { id } of listSessions(team)) await endProcesses(callFolder(team, id));
}

export const GOAL: string = 'TASK-1';
const WISH: string = 'Give each article a readable address, watch for broken links, and explain how to publish';

export interface Listener {
  watch(scene: Scene): void;
  /** The demo types for the owner, and shows what some commands print. */
  typed(args: string[]): void;
  printed(text: string): void;
}

/** Plays the owner's part with the real commands, and tells each commit as it is made. */
export async function play(
  { argv: [node, bin], warn }: Runtime,
  stage: Stage,
  listener: Listener,
  beatMs: number,
): Promise<Scene[]> {
  const story: Scene[] = [];
  let isStopped = false;
  const stop = (): void => {
    isStopped = true;
  };

  async function crewtab(...args: string[]): Promise<string> {
    if (isStopped) return '';
    const child = spawn(node, [bin, ...args], { cwd: stage.team, env: stage.env, stdio: ['ignore', 'pipe', 'pipe'] });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    for (let isOver = false; !isOver; ) {
      isOver = await Promise.race([ended.then(() => true), sleep(250, false)]);
      if (isStopped) return '';
      for (const scene of await scenesAfter(stage.team, story.at(-1)?.commit)) {
        story.push(scene);
        listener.watch(scene);
      }
    }
    const [said, complaints] = await ended;
    warn(complaints.trim());
    return said.trimEnd();
  }
  function type(...args: string[]): Promise<string> {
    if (!isStopped) listener.typed(args);
    return crewtab(...args);
  }
  const planWaits = async (): Promise<boolean> => (await openView(stage.team)).board.statusOf(GOAL) === 'in-review';

  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    await type('plan', WISH);
    await crewtab('run', '--until-idle');
    // A model may find at the end that something is missing, and plan again.
    for (let plans = 0; plans < 3 && !isStopped && (await planWaits()); plans++) {
      listener.printed(await type('show', GOAL));
      await sleep(2 * beatMs);
      // Whoever watches the dashboard may have approved it there.
      if (await planWaits()) await type('approve', GOAL);
      await crewtab('run', '--until-idle');
    }
    listener.printed(await type('report'));
  } catch (error) {
    // Ctrl-C also ends the git that was reading the log.
    if (!isStopped) throw error;
  } finally {
    await endEverything(stage);
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  if (isStopped)
    throw new Refusal('The demo was stopped, and so were its agents', [`What it did is in ${stage.folder}`]);
  return story;
}
