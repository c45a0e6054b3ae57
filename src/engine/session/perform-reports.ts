// The supervisor's end of an agent's `crewtab`: each command runs here, outside the sandbox, as that session.
import { type ChildProcess, spawn } from 'node:child_process';
import * as z from 'zod/mini';
import { RELAYED } from '../../commands/callers-files.ts';
import type { Reports, ToAgent } from '../../job/sandbox/reports.ts';

/** None of these starts a program, or opens a path but by `readCallersFile`. Each still asks whether this session may use it. */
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
  return FOR_SESSIONS.includes(name)
    ? null
    : `You may not use ${name} here. A session has: ${FOR_SESSIONS.join(', ')}.`;
}

const fileWanted = z.object({ id: z.number(), path: z.string(), most: z.number() });

export function performReports(direct: NonNullable<Reports['direct']>, cwd: string): Reports {
  const [program = '', ...own] = direct.argv;
  const env = { ...process.env, CREWTAB_TOKEN: direct.token, [RELAYED]: '1' };
  const running = new Set<Promise<void>>();

  function run(args: string[], hear: (message: ToAgent) => void): ChildProcess {
    const child = spawn(program, [...own, ...args], { cwd, env, stdio: ['pipe', 'pipe', 'pipe', 'ipc'] });
    child.stdin?.on('error', () => {});
    child.on('error', ({ message }) => hear({ type: 'stderr', text: `${message}\n` }));
    child.on('message', (wanted) => hear({ type: 'read', ...fileWanted.parse(wanted) }));
    child.stdout?.setEncoding('utf8').on('data', (text: string) => hear({ type: 'stdout', text }));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => hear({ type: 'stderr', text }));
    const ended = new Promise<number | null>((resolve) => child.on('close', resolve)).then((code) => {
      running.delete(ended);
      hear({ type: 'exit', code: code ?? 1 });
    });
    running.add(ended);
    return child;
  }

  function open(hear: (message: ToAgent) => void): ReturnType<Reports['open']> {
    let child: ChildProcess | undefined;
    let isClosed = false;
    const awaited = new Set<number>();
    const giveUp = (): void => {
      for (const id of awaited) child?.send({ id, error: 'the session has ended' }, () => {});
      awaited.clear();
    };
    const relay = (message: ToAgent): void => {
      if (message.type === 'read') awaited.add(message.id);
      if (isClosed) giveUp();
      else hear(message);
    };
    return (message) => {
      if (message.type === 'input') child?.stdin?.write(message.text);
      else if (message.type === 'end') child?.stdin?.end();
      else if (message.type === 'file') {
        if (awaited.delete(message.id)) child?.send(message, () => {});
      } else if (message.type === 'closed') {
        isClosed = true;
        child?.stdin?.end();
        giveUp();
      } else if (child === undefined) {
        const refusal = refusalOf(message.args);
        if (refusal === null) child = run(message.args, relay);
        else {
          hear({ type: 'stderr', text: `${refusal}\n` });
          hear({ type: 'exit', code: 2 });
        }
      }
    };
  }

  return { direct, open, settled: async () => void (await Promise.all(running)) };
}
