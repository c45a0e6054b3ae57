import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openLiveLog, readSteps } from '../../../src/store/local/session-log.ts';
import { scratch } from '../../support/scratch.ts';

test("a session's steps are those that its runner reported, whatever else its log says", () => {
  const dir = scratch();
  const path = join(dir, 'session.log');
  const log = openLiveLog(path, (text) => text.replace('hunter2', '[redacted]'));
  log.write('Ran: nothing');
  for (const command of ['npm test', 'login hunter2', 'npm test']) log.event({ type: 'command', command });
  log.event({ type: 'file', path: 'a.ts' });
  appendFileSync(join(dir, 'steps.jsonl'), '{"type":"comm');
  expect(readSteps(path, 'command')).toEqual(['npm test', 'login [redacted]']);
  expect(readSteps(path, 'file')).toEqual(['a.ts']);
});
