// A worker's end of an agent's `crewtab`. The hub performs each command, as it does for a sandbox of its own.
import type { Reports, ToAgent } from '../sandbox/reports.ts';
import { FROM_AGENT, SETTLED, TO_AGENT } from './methods.ts';
import type { OwnSecrets } from './own-secrets.ts';
import type { Peer } from './peer.ts';

export function relayReports(peer: Peer, secrets: OwnSecrets): Reports {
  const listeners = new Map<number, (message: ToAgent) => void>();
  let count = 0;

  peer.answer(TO_AGENT, ({ line, message }) => {
    listeners.get(line)?.(message);
    if (message.type === 'exit') listeners.delete(line);
    return null;
  });

  return {
    direct: null,
    settled: () =>
      peer.ask(SETTLED, null).then(
        () => {},
        () => {},
      ),
    open(hear): ReturnType<Reports['open']> {
      const line = ++count;
      listeners.set(line, hear);
      return (message) => peer.tell(FROM_AGENT, { line, message: secrets.hideIn(message) });
    },
  };
}
