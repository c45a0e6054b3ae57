import { drive } from './in-process.ts';
import { inProcess } from './runtime.ts';

/** Commands in this process, by anyone and at any time. */
export function driveAt(team, start: string) {
  const clock = { now: Date.parse(start) };
  const { warnings, run, runAs } = inProcess(team.root, { now: () => clock.now });
  return {
    ...drive(team),
    warnings,
    run,
    as: (name) => (command, input) => runAs(name, command, input),
    setClock(time: string) {
      clock.now = Date.parse(time);
    },
  };
}
