// For `skipIf`: a test that needs a program skips on a user's machine, and says so. In CI, the lack is a failure.
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { runnerFor } from '../../src/job/runners/runner-for.ts';
import { sandboxFault } from '../../src/job/runners/sandbox.ts';

/** `fault` is why `what` cannot be used here, or null if it can. Call it where a test could be declared. */
export function lacks(what: string, fault: string | null): boolean {
  if (fault === null) return false;
  if (process.env.CI) test(`CI has ${what}`, () => expect.fail(fault));
  else process.stderr.write(`Skipped a test that needs ${what}: ${fault}.\n`);
  return true;
}

export function lacksSandbox(runner: 'claude-code' | 'codex'): boolean {
  const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
  return lacks(`the sandbox of ${runner}`, sandboxFault(runnerFor(runner).sandbox, { PATH }));
}
