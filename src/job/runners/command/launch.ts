import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Ending } from '../../agent-call.ts';
import { installationOf } from '../../sandbox/toolchains.ts';
import { findAnswer, readJsonLine } from '../json.ts';
import { withLimits } from '../limits.ts';
import { describeExit, type Exit, keepEnd, type Launch, type Run } from '../run.ts';

// The first two are EX_TEMPFAIL and EX_NOPERM, from sysexits.h.
const RATE_LIMITED = 75;
const NOT_SIGNED_IN = 77;
/** A shell's codes for a program that it cannot find or run, as with a missing interpreter. */
const CANNOT_RUN = [126, 127];
const ANSWER_CHARS = 1_000_000;

const amount = z._default(z.nullable(z.number().check(z.nonnegative())), null);
const eventLine = z.discriminatedUnion('type', [
  z.object({ type: z.literal('usage'), usd: amount, inputTokens: amount, outputTokens: amount }),
  z.object({ type: z.literal('command'), command: z.string() }),
  z.object({ type: z.literal('file'), path: z.string() }),
  z.object({ type: z.literal('limited'), resetsAt: z.number() }),
]);

/** A program with a slash in its name is found from the team's root, and any other on PATH. */
export function locateProgram(root: string, program: string): string {
  return program.includes('/') ? resolve(root, program) : program;
}

/** The files that the command names, each with its folder if that is one of the team's. */
function ownFiles(root: string, argv: string[], home: string): string[] {
  return argv
    .filter((word) => isAbsolute(word) && existsSync(word) && statSync(word).isFile())
    .flatMap((file) => [dirname(file).startsWith(`${root}/`) ? dirname(file) : file, ...installationOf(file, home)]);
}

/** Returns the command as it is run, and lets the sandbox see it. */
export function showProgram({ call, sandbox }: Run, [program = '', ...args]: string[]): string[] {
  const argv = [locateProgram(call.root, program), ...args];
  sandbox?.show('read', ...ownFiles(call.root, argv, sandbox.ownerHome));
  return argv;
}

/** Any program as an agent. */
export function launchCommand(run: Run, command: string[]): Launch {
  const { call, sandbox } = run;
  const argv = showProgram(run, command);
  const isTriage = call.mode === 'triage';
  let answer = '';
  let lastWords = '';
  let resetsAt: number | null = null;
  let hasSpoken = false;

  function ending(exit: Exit): Ending {
    const reason = describeExit(exit, lastWords);
    if (exit.code === 0) return { kind: 'exited' };
    if (exit.code === RATE_LIMITED) return { kind: 'limited', reason, resetsAt };
    const neverRan = !hasSpoken && CANNOT_RUN.includes(exit.code ?? 0);
    return { kind: neverRan || exit.code === NOT_SIGNED_IN ? 'unavailable' : 'failed', reason };
  }

  return {
    argv,
    env: sandbox?.environment(run.env) ?? run.env,
    input: `${!isTriage && sandbox ? withLimits(run, '') : call.system}\n\n${call.prompt}\n`,
    read(stream, line): void {
      sandbox?.refusals.readOutput(line);
      if (stream === 'stderr') lastWords = keepEnd(lastWords, line);
      else hasSpoken = true;
      const event = stream === 'stdout' ? readJsonLine(eventLine, line) : null;
      if (event?.type === 'usage') run.spend(event);
      else if (event?.type === 'limited') resetsAt = event.resetsAt * 1000;
      else if (event) run.report(event);
      else if (line.trim() !== '') {
        if (isTriage && stream === 'stdout' && answer.length < ANSWER_CHARS) answer += `${line}\n`;
        run.report({ type: 'text', text: line });
      }
    },
    finish: (exit) => ({ ending: ending(exit), answer: findAnswer(answer) }),
  };
}
