// A checkout or a worker can be lost at any moment, so work is put in safety while its agent is still at it.
import { messageOf } from '../task/problem.ts';
import { MINUTE } from '../task/time.ts';
import type { Supervisor } from './job.ts';
import type { Reports } from './sandbox/reports.ts';

const SAVE_EVERY_MS: number = 5 * MINUTE;

/** As a command's name, or a tool's in MCP. A false match costs only a save. */
const CHECKPOINT: RegExp = /"checkpoint"/;
/** The hub judges these by what has arrived. */
const ABOUT_THE_WORK: RegExp = /"(checkpoint|done|block)"/;

function savingFirst(reports: Reports, names: RegExp, save: () => Promise<unknown>): Reports {
  let sent: Promise<void> = Promise.resolve();
  return {
    direct: reports.direct,
    settled: () => sent.then(reports.settled),
    open(hear): ReturnType<Reports['open']> {
      const say = reports.open(hear);
      return (message) => {
        const said =
          message.type === 'run' ? JSON.stringify(message.args) : message.type === 'input' ? message.text : '';
        sent = sent
          .then(() => names.test(said) && save())
          .then(() => say(message))
          .catch(() => hear({ type: 'exit', code: 1 }));
      };
    },
  };
}

/** Saves every few minutes, and before a report that speaks of the work. On a worker, that is a delivery. */
export async function keepSaving<Result>(
  supervisor: Supervisor,
  saveHere: () => Promise<unknown>,
  work: (supervisor: Supervisor) => Promise<Result>,
): Promise<Result> {
  const { deliver, onEvent } = supervisor;
  const warn = (error: unknown): void => onEvent({ type: 'warning', text: `Not saved yet: ${messageOf(error)}` });
  let last: Promise<unknown> = Promise.resolve();
  const save = (): Promise<unknown> => {
    last = last.then(() => (deliver ?? saveHere)()).catch(warn);
    return last;
  };
  const openReports = (): Reports => savingFirst(supervisor.openReports(), deliver ? ABOUT_THE_WORK : CHECKPOINT, save);
  const timer = setInterval(save, SAVE_EVERY_MS);
  try {
    return await work({ ...supervisor, openReports });
  } finally {
    clearInterval(timer);
    await last;
  }
}
