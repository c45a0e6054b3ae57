import { setTimeout as sleep } from 'node:timers/promises';
import { forgetTree, lookAt, markedTree, recordedTree, type Tree } from './process-tree.ts';
import { type LiveProcess, processReader } from './read-processes.ts';

const INTERRUPT_GRACE_MS = 3000;
const TERMINATE_GRACE_MS = 1500;
const KILL_PATIENCE_MS = 10_000;

function send(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended, or has become another user's. The next look tells which.
    }
  }
}

function pidsOf(processes: LiveProcess[]): number[] {
  return processes.map(({ pid }) => pid);
}

/** bubblewrap passes on no signal, and takes its sandbox with it when it dies. Its eldest child is what it runs. */
function behind(leader: LiveProcess, all: LiveProcess[]): LiveProcess {
  if (leader.name !== 'bwrap') return leader;
  const [eldest] = all.filter(({ parent }) => parent === leader.pid).sort((one, other) => one.started - other.started);
  return eldest ? behind(eldest, all) : leader;
}

async function waitUntil(condition: () => boolean, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  for (let pause = 2; performance.now() < deadline; pause = Math.min(pause * 2, 50)) {
    await sleep(pause);
    if (condition()) return true;
  }
  return false;
}

async function escalate(tree: Tree): Promise<boolean> {
  let alive: LiveProcess[] = [];
  let groups: number[] = [];
  const look = (): LiveProcess[] => {
    const members = lookAt(tree);
    const ownGroup = members.find(({ pid }) => pid === process.pid)?.group;
    alive = members.filter(({ pid }) => pid !== process.pid);
    groups = [...new Set(alive.map(({ group }) => group))].filter((id) => tree.circles.has(id) && id !== ownGroup);
    return alive;
  };
  // A signal to a group also reaches the children that were forked since the look.
  const sendToAll = (signal: NodeJS.Signals): void => {
    const loose = alive.filter(({ group }) => !groups.includes(group));
    send([...groups.map((group) => -group), ...pidsOf(loose)], signal);
  };
  const isLeader = ({ identity }: LiveProcess): boolean => tree.leaders.includes(identity);
  // Twice, because a process shows no environment while it is starting a program.
  const allGone = (): boolean => look().length === 0 && look().length === 0;

  if (look().length === 0) return true;
  if (alive.some(isLeader)) {
    // Claude Code reports what it has spent on SIGINT only.
    send(pidsOf(alive.filter(isLeader).map((leader) => behind(leader, alive))), 'SIGINT');
    await waitUntil(() => !look().some(isLeader), INTERRUPT_GRACE_MS);
  }
  sendToAll('SIGTERM');
  if (await waitUntil(allGone, TERMINATE_GRACE_MS)) return true;
  return waitUntil(() => {
    // Frozen first: killing a parent would cut the only link to a child that it has just started.
    for (let round = 0, frozen = new Set<string>(); round < 20; round++) {
      if (look().every(({ identity }) => frozen.has(identity))) break;
      sendToAll('SIGSTOP');
      frozen = tree.members;
    }
    sendToAll('SIGKILL');
    return allGone();
  }, KILL_PATIENCE_MS);
}

/** True once all members but the caller are gone. When the process table cannot be read, nothing is killed. */
export function endTree(tree: Tree): Promise<boolean> {
  return escalate(tree).catch(() => false);
}

/** Ends whatever `runProcess` started with this `dir`, in whichever process that was. True once all of it is gone. */
export async function endProcesses(dir: string): Promise<boolean> {
  const { ids, tree } = recordedTree(dir);
  if (ids.length === 0) return true;
  if (!(await endTree(tree))) return false;
  // A caller that is itself a member stays on record.
  if (tree.members.size === 0) for (const id of ids) forgetTree(dir, id);
  return true;
}

/** Kills this one process, if its PID is still its own. True once it is gone. */
export function killIdentified(identity: string): Promise<boolean> {
  const pid = Number.parseInt(identity, 10);
  const isGone = (): boolean => processReader.identityOf(pid) !== identity;
  if (!isGone()) send([pid], 'SIGKILL');
  return waitUntil(isGone, KILL_PATIENCE_MS);
}

/** Ends the processes that have this variable in their environment, and their descendants. */
export function endMarked(name: string, value: string): Promise<boolean> {
  return endTree(markedTree({ variables: [`${name}=${value}`], files: [], since: 0 }));
}
