import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { endMarked, endProcesses } from '../../os/end-processes.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { callFolder, listSessions } from '../../store/local/sessions.ts';
import { Refusal } from '../../task/problem.ts';
import { DEMO_MARK, type Stage } from './stage.ts';
import { type Scene, scenesAfter } from './story.ts';

const SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Supervisors are detached, so Ctrl-C does not reach them. */
async function endEverything({ folder, team }: Stage): Promise<void> {
  await endMarked(DEMO_MARK, folder);
  for (const { id } of listSessions(team)) await endProcesses(callFolder(team, id));
}

/** Runs the team as `crewtab run --until-idle` does, and tells each commit as it is made. */
export async function play(
  { argv: [node, bin], warn }: Runtime,
  stage: Stage,
  tell: (scene: Scene) => void,
): Promise<Scene[]> {
  const story: Scene[] = [];
  let [isOver, isStopped] = [false, false];
  const stop = (): void => {
    isStopped = true;
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  const team = spawn(node, [bin, 'run', '--until-idle'], {
    cwd: stage.team,
    env: stage.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const complaints = Promise.all([text(team.stderr), once(team, 'close')]).then(([said]) => {
    isOver = true;
    return said.trim();
  });
  try {
    for (let isLast = false; !isLast && !isStopped; await sleep(150)) {
      isLast = isOver;
      for (const scene of await scenesAfter(stage.team, story.at(-1)?.commit)) {
        story.push(scene);
        tell(scene);
      }
    }
  } catch (error) {
    // Ctrl-C also ends the git that was reading the log.
    if (!isStopped) throw error;
  } finally {
    await endEverything(stage);
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  if (isStopped)
    throw new Refusal('The demo was stopped, and so were its agents', [`What it did is in ${stage.folder}`]);
  warn(await complaints);
  return story;
}
