// The supervisor's end of an agent's `crewtab`: each command runs here, outside the sandbox, as that session.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Reports, ToAgent } from '../../job/sandbox/reports.ts';

/** None of these opens a path of this machine or starts a program. Each still asks whether this session may use it. */
const FOR_SESSIONS: string[] = [
  ...['checkpoint', 'done', 'block', 'approve', 'reject', 'comment'],
  ...['add', 'edit', 'assign', 'unblock', 'cancel', 'reopen'],
  ...['propose', 'tell', 'request', 'poll', 'polls', 'inbox', 'learn', 'reflect', 'insights', 'reconcile', 'rule'],
  ...['list', 'show', 'search', 'history', 'status', 'diff', 'mcp', 'help', '--help', '--version'],
];

function refusalOf(args: string[]): string | null {
  if (args.some((word) => /^-[a-z]*C/.test(word)))
    return "In a session, crewtab acts on the session's own team. Leave out -C.";
  if (args.includes('--watch')) return 'A session cannot use --watch.';
  const name = args.find((word) => word !== '--json') ?? 'help';
  // The agent's own end reads the file, from inside the sandbox.
  const namesPath = (word: string, at: number): boolean =>
    word.startsWith('--file') && `${word} ${args[at + 1]}` !== '--file -';
  if (name === 'propose' && args.some(namesPath))
    return 'Give the plan once, as --file PATH, or on stdin with --file -.';
  return FOR_SESSIONS.includes(name)
    ? null
    : `You may not use ${name} here. A session has: ${FOR_SESSIONS.join(', ')}.`;
}

export function performReports(direct: NonNullable<Reports['direct']>, cwd: string): Reports {
  const [program = '', ...own] = direct.argv;
  const env = { ...process.env, CREWTAB_TOKEN: direct.token };
  const running = new Set<Promise<void>>();

  function run(args: string[], hear: (message: ToAgent) => void): ChildProcessWithoutNullStreams {
    const child = spawn(program, [...own, ...args], { cwd, env });
    child.stdin.on('error', () => {});
    child.on('error', ({ message }) => hear({ type: 'stderr', text: `${message}\n` }));
    child.stdout.setEncoding('utf8').on('data', (text: string) => hear({ type: 'stdout', text }));
    child.stderr.setEncoding('utf8').on('data', (text: string) => hear({ type: 'stderr', text }));
    const ended = new Promise<number | null>((resolve) => child.on('close', resolve)).then((code) => {
      running.delete(ended);
      hear({ type: 'exit', code: code ?? 1 });
    });
    running.add(ended);
    return child;
  }

  return {
    direct,
    settled: async () => void (await Promise.all(running)),
    open(hear): ReturnType<Reports['open']> {
      let child: ChildProcessWithoutNullStreams | undefined;
      return (message) => {
        if (message.type === 'input') child?.stdin.write(message.text);
        else if (message.type === 'end') child?.stdin.end();
        else if (child === undefined) {
          const refusal = refusalOf(message.args);
          if (refusal === null) child = run(message.args, hear);
          else {
            hear({ type: 'stderr', text: `${refusal}\n` });
            hear({ type: 'exit', code: 2 });
          }
        }
      };
    },
  };
}
