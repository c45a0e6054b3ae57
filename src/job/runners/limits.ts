// What the agent would otherwise spend turns finding out.
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Run } from './run.ts';

function aboutSandbox({ bounds, nests }: Sandbox): string {
  const hosts = [...(bounds.registries.urls.length > 0 ? ["the project's package registries"] : []), ...bounds.hosts];
  const services =
    bounds.ports.length > 0 ? `the machine's ports ${bounds.ports.join(', ')}` : 'no port of the machine';
  return [
    'You work in a sandbox. You can write in the working folder, $HOME and $TMPDIR, use git, install packages, and run servers and browsers.',
    nests
      ? `localhost is your own, so any port is free. It also has ${services}.`
      : 'localhost is shared with other sessions, so serve on $PORT.',
    `Beyond it you reach ${hosts.length > 0 ? `only ${hosts.join(', ')}` : 'no host'}.`,
    "You cannot push, use sudo or Docker, or see the owner's files. If the task needs what is refused, block it and say what.",
  ].join(' ');
}

/** `shell` is the runner's own advice on its shell. */
export function withLimits({ call, sandbox }: Run, shell: string): string {
  const { paths, tool_budget: budget } = call.role;
  const notes = [
    sandbox ? aboutSandbox(sandbox) : 'Other sessions share this machine, so serve on $PORT.',
    `${shell} Put $CREWTAB_SLOT in the name of a database that you make, as no other running job has that number.`.trim(),
    paths && call.mode === 'work' && `You may change only: ${paths.join(', ')}.`,
    budget && `You have a budget of ${budget} tool calls. The mcp__crewtab tools are free.`,
  ];
  return [call.system, ...notes.filter(Boolean)].join('\n\n');
}
