import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRole } from '../../src/format/role/read-role.ts';
import { readSettings } from '../../src/team/read-settings.ts';
import { PACKAGE_ROOT } from '../support/scratch.ts';

const file = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');

test('each starter agent has a role with tools, and a queue', () => {
  const { agents } = readSettings(file('crewtab.yaml')).settings;
  expect(agents).toEqual(['morgan', 'riley', 'pax', 'sage', 'quinn', 'kai']);
  for (const agent of agents) {
    const { role, problems } = readRole(file(`agents/${agent}.md`), agent, agent);
    expect(problems).toEqual([]);
    expect(role.tools).toContain('Read');
    expect(file(`queues/${agent}/TASK_QUEUE.md`)).toContain(`# Tasks for ${agent}`);
  }
});

test("the starter settings' examples work once they are uncommented", () => {
  const { settings } = readSettings(file('crewtab.yaml').replace(/^# (?=\w+:$| )/gm, ''));
  expect(settings).toMatchObject({ projects: { site: { checks: ['npm test'] } }, slack: { channel: '#team' } });
  expect(settings).toMatchObject({ review: { reviewer: 'riley' }, chains: { pax: { sage: expect.any(String) } } });
});
