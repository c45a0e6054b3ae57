// A worker's end of an agent's `crewtab`. The hub performs each command, as it does for a sandbox of its own.
import type { Reports, ToAgent } from '../sandbox/reports.ts';
import { FROM_AGENT, SETTLED, TO_AGENT } from './methods.ts';
import type { OwnSecrets } from './own-secrets.ts';
import type { Peer } from './peer.ts';

/** As a command's name, or a tool's in MCP. A false match costs only a delivery. */
const ABOUT_THE_WORK: RegExp = /"(checkpoint|done|block)"/;

/** What a report says of the work must be true on the hub, so `deliver` comes first. */
export function relayReports(peer: Peer, secrets: OwnSecrets, deliver: () => Promise<unknown>): Reports {
  const listeners = new Map<number, (message: ToAgent) => void>();
  let count = 0;
  let sent: Promise<void> = Promise.resolve();

  peer.answer(TO_AGENT, ({ line, message }) => {
    listeners.get(line)?.(message);
    if (message.type === 'exit') listeners.delete(line);
    return null;
  });

  return {
    direct: null,
    settled: () =>
      sent
        .then(() => peer.ask(SETTLED, null))
        .then(
          () => {},
          () => {},
        ),
    open(hear): ReturnType<Reports['open']> {
      const line = ++count;
      listeners.set(line, hear);
      return (message) => {
        const said =
          message.type === 'run' ? JSON.stringify(message.args) : message.type === 'input' ? message.text : '';
        sent = sent.then(async () => {
          if (ABOUT_THE_WORK.test(said)) await deliver();
          peer.tell(FROM_AGENT, { line, message: secrets.hideIn(message) });
        });
      };
    },
  };
}
