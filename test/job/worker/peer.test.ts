import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { STOP } from '../../../src/job/worker/methods.ts';
import { farewell, openPeer } from '../../../src/job/worker/peer.ts';

test('an end that gives up says so only when what it was doing has ended', async () => {
  const sent = [];
  let [now, finish] = [0, null];
  const peer = openPeer((text) => sent.push(text), { ms: 3_600_000, now: () => now, reason: 'silence' });
  peer.answer(STOP, () => new Promise((resolve) => (finish = resolve)));
  peer.hear(JSON.stringify({ kind: 'call', id: 1, name: STOP.name, input: null }));

  now += 3_600_001;
  peer.hear(JSON.stringify({ kind: 'alive' }));
  await turn();
  expect([peer.over.aborted, sent]).toEqual([true, []]);

  finish(null);
  await peer.close('finished');
  expect(sent).toEqual([farewell('silence')]);
});
