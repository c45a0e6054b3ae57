import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { listFolder } from '../../src/os/files.ts';
import { processReader } from '../../src/os/read-processes.ts';
import { Draft } from '../../src/store/files/draft.ts';
import { readSpending } from '../../src/store/records/records.ts';
import { until } from './scratch.ts';
import type { TestTeam } from './team.ts';

/** Queue files with one task for each name, numbered from 1. */
export function queuesFor(...agents: string[]) {
  const files: Record<string, string> = {};
  for (const [at, agent] of agents.entries()) {
    const path = `queues/${agent}/TASK_QUEUE.md`;
    files[path] = `${files[path] ?? `# ${agent}\n`}\n## TASK-${at + 1}: Job ${at + 1}\n\n- **Status**: queued\n`;
  }
  return files;
}

/** Shell for an agent: says who it and its supervisor are, and waits for ever. */
export const HANG = 'echo $$ $PPID > "$OUT/pids-$CREWTAB_TASK"; exec sleep 600';

export async function hanging(team: TestTeam, id = 'TASK-1') {
  const [agent, supervisor] = (await until(() => team.readOut(`pids-${id}`))).split(' ').map(Number);
  return { agent, supervisor };
}

export const isRunning = (pid: number) => processReader.identityOf(pid) !== null;

export async function kill(pid: number) {
  process.kill(pid, 'SIGKILL');
  await until(() => !isRunning(pid));
}

export const spending = (team: TestTeam) => readSpending(new Draft(team.root), 0);

export function logsOf(team: TestTeam, agent: string) {
  return listFolder(join(team.root, 'logs', agent))
    .map((name) => team.read(`logs/${agent}/${name}`))
    .join('');
}

export const residentMb = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
