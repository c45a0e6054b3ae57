// For `skipIf`: a test that needs a program skips on a user's machine, and says so. In CI, the lack is a failure.
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxFault } from '../../src/job/sandbox/availability.ts';

/** `fault` is why `what` cannot be used here, or null if it can. Call it where a test could be declared. */
export function lacks(what: string, fault: string | null): boolean {
  if (fault === null) return false;
  if (process.env.CI) test(`CI has ${what}`, () => expect.fail(fault));
  else process.stderr.write(`Skipped a test that needs ${what}: ${fault}.\n`);
  return true;
}

export function lacksSandbox(): boolean {
  const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
  return lacks('the sandbox', sandboxFault({ PATH }));
}
