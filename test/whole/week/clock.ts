import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { BIN } from '../../support/team.ts';
import { gitDates, shiftedDate } from './shift-clock.js';

/**
 * One clock for this process, for git, and for the crewtab at `bin`. crewtab starts its supervisors and its agents'
 * commands from the file that it was started from, so they all keep this time.
 */
export function controlClock(folder: string) {
  const RealDate = Date;
  const bin = join(folder, 'crewtab.mjs');
  onTestFinished(() => {
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
  });
  function set(time: string) {
    const offset = Date.parse(time) - RealDate.now();
    vi.stubGlobal('Date', shiftedDate(RealDate, offset));
    for (const [name, value] of Object.entries(gitDates())) vi.stubEnv(name, value);
    const program = [
      `import { gitDates, shiftedDate } from ${JSON.stringify(new URL('shift-clock.js', import.meta.url))};`,
      `globalThis.Date = shiftedDate(Date, ${offset});`,
      'Object.assign(process.env, gitDates());',
      `await import(${JSON.stringify(pathToFileURL(BIN))});`,
    ];
    writeFileSync(bin, program.join('\n'));
  }
  return { bin, set };
}
