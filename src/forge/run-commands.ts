import { stripVTControlCharacters } from 'node:util';
import { startAwakeClock } from '../os/awake-clock.ts';
import { runProcess } from '../os/run-process.ts';

export interface CommandsOptions {
  commands: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  /** Where the processes are recorded, for `endProcesses`. */
  dir: string;
  /** For all the commands together. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** A sandbox's program, with its arguments, that each shell runs under. */
  within?: string[];
}

export type CommandsResult =
  | { ok: true; output: string }
  /** `stopped`: by the signal, so it says nothing of the code. Running out of time is a failure. */
  | { ok: false; command: string; output: string; stopped: boolean };

const HEAD_LENGTH = 4000;
const TAIL_LENGTH = 12_000;
const LINE_LENGTH = 2000;

/** The first error is near the start and the summary at the end. Lines are kept whole, so that a secret is found. */
function headAndTail(): { add(line: string): void; text(): string } {
  let head = '';
  let tail: string[] = [];
  let tailLength = 0;
  let dropped = 0;
  const trim = (): void => {
    let count = 0;
    while (tailLength > TAIL_LENGTH) tailLength -= tail[count++]?.length ?? 0;
    tail = tail.slice(count);
    dropped += count;
  };
  return {
    add(whole): void {
      const cut =
        whole.length > LINE_LENGTH ? `${whole.slice(0, LINE_LENGTH).replace(/[\w+/=-]{1,200}$/, '')}…` : whole;
      const line = `${cut}\n`;
      if (head.length < HEAD_LENGTH) head += line;
      else {
        tail.push(line);
        tailLength += line.length;
        if (tailLength > 2 * TAIL_LENGTH) trim();
      }
    },
    text(): string {
      trim();
      const gap = dropped > 0 ? `[${dropped} lines left out]\n` : '';
      return stripVTControlCharacters(head + gap + tail.join(''))
        .replaceAll('\0', '')
        .trimEnd();
    },
  };
}

/** Runs each by `sh -c`, up to the first that fails. The output of a failure is that command's alone. */
export async function runCommands({ commands, timeoutMs, ...place }: CommandsOptions): Promise<CommandsResult> {
  const clock = startAwakeClock();
  const all = headAndTail();
  try {
    for (const command of commands) {
      const own = headAndTail();
      all.add(`$ ${command}`);
      const { ending, code, reason } = await runProcess({
        ...place,
        argv: ['/bin/sh', '-c', command],
        deadlineMs: timeoutMs - clock.now(),
        onLine: (_, line) => {
          own.add(line);
          all.add(line);
        },
      });
      if (ending === 'exited' && code === 0) continue;
      own.add(`[${reason.replace('/bin/sh', 'The command')}]`);
      return { ok: false, command, output: own.text(), stopped: ending === 'stopped' };
    }
    return { ok: true, output: all.text() };
  } finally {
    clock.stop();
  }
}
