// Loading every command takes longer than running most of them, so the frequent ones load only their own group.
import type { CliCommand } from './cli-command.ts';

export type Groups = [heading: string, commands: CliCommand[]][];

const FREQUENT: [names: string, load: () => Promise<CliCommand[]>][] = [
  ['list show status', async () => (await import('./commands/board.ts')).BOARD],
  ['add start checkpoint done comment block approve reject', async () => (await import('./commands/tasks.ts')).TASKS],
  ['heartbeat', async () => [(await import('./commands/heartbeat.ts')).HEARTBEAT]],
  ['dispatch supervise', async () => (await import('./commands/sessions.ts')).SESSIONS],
  ['worker attempt', async () => (await import('./commands/worker.ts')).WORKER],
];

function commandName([first, ...rest]: string[]): string | undefined {
  if (first === '-C') return commandName(rest.slice(1));
  return first === '--json' ? commandName(rest) : first;
}

/** Enough commands to run these arguments. */
export async function commandsFor(args: string[]): Promise<Groups> {
  const name = commandName(args) ?? '';
  const group = await FREQUENT.find(([names]) => names.split(' ').includes(name))?.[1]();
  const command = group?.find((one) => one.name === name);
  return command ? [['Commands', [command]]] : (await import('./catalog.ts')).GROUPS;
}
