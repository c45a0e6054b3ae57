import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { draw } from '../../../src/cli/screen.ts';
import { reportPage } from '../../../src/cli/views/report.ts';
import { sumUp } from '../../../src/engine/slack/summary.ts';
import { openTeam } from '../../../src/library/index.ts';
import { openView } from '../../../src/store/read/view.ts';
import { DAY } from '../../../src/task/time.ts';
import { byTask, gateTeam } from '../../engine/gate/scenes.ts';
import { inProcess } from '../../support/runtime.ts';

test('the morning after: report, show, diff and the daily summary say what happened', async () => {
  const team = gateTeam({
    project: {},
    work: byTask({
      1: `printf 'a\\nb\\n' > feed.txt
          crewtab done 1 --summary "Wrote the feed" --unverified "Criterion 2: no browser" --noticed "Login leaks"`,
      2: 'echo Findings > notes.md; crewtab done 2 --summary "Looked into it"',
      3: 'crewtab block 3 --reason "Needs the key"',
    }),
  });
  await team.add('sage', 'Add a feed');
  await team.add('kai', 'Research', { project: 'none' });
  await team.add('kai', 'Deploy');
  await team.add('kai', 'Announce', { dependsOn: '3' });
  await team.runUntilIdle();
  expect(team.readOut('prompt-work-TASK-1')).toMatch(/`unverified`.*`noticed`/);
  expect(team.readOut('prompt-review-TASK-1')).toContain('Criterion 2: no browser');
  await team.ok('archive');
  expect(await team.get(1)).toBeUndefined();

  const [calls, head] = [team.calls().length, team.head()];
  const text = await team.ok('report');
  expect(text).toMatch(/Needs you.*TASK-3 \(kai\) is blocked: Needs the key.*Shipped \(2\)/s);
  expect(text).toContain('TASK-1 Add a feed (sage, 1 file +2 -0, approved by riley, cost unknown)\n    Wrote the feed');
  expect(text).toContain('TASK-2 Research (kai, 1 file +1 -0');
  expect(text).toContain('Could not verify (1)\n  TASK-1 (sage): Criterion 2: no browser');
  expect(text).toContain('Noticed (1)\n  TASK-1 (sage): Login leaks');
  expect(text).toContain('Stuck (1)\n  TASK-4 (kai): Waits on TASK-3 (blocked)');
  expect([team.calls().length, team.head()]).toEqual([calls, head]);

  expect(await team.ok('show', '1')).toMatch(/Merged as +[0-9a-f]{40}.*Files\n +feed.txt/s);
  expect(await team.ok('diff', '1')).toContain('+a\n+b');
  expect(await team.ok('diff', '2')).toContain('+Findings');
  expect((await team.task('2')).files).toEqual(['workspace/TASK-2/notes.md']);
  expect(await team.json('report', '--since', '0.1s')).toMatchObject({ shipped: [], remarks: [] });

  const library = openTeam(team.root);
  expect((await library.report()).shipped).toEqual((await team.json('report')).shipped);
  expect((await library.diff({ id: '1' })).patch).toContain('+a\n+b');

  const { runtime } = inProcess(team.root, { now: () => Date.now() + DAY });
  await sumUp(runtime, (await openView(team.root)).team, 0);
  expect(team.notices().at(-1)).toContain(' — Merged: TASK-1 (Add a feed) — ');

  // A merge is measured once, so the next report asks nothing of the project.
  renameSync(team.site, `${team.site}-away`);
  expect(await team.ok('report')).toContain('TASK-1 Add a feed (sage, 1 file +2 -0');
});

test.each([9, 200])('a report of %i merges fits one screen, with every section, and is whole in a pipe', (count) => {
  const cost = { usd: 1.5, calls: 2, unknownCalls: 0 };
  const shipped = Array.from({ length: count }, (_, at) => ({
    ...{
      task: `TASK-${at + 1}`,
      agent: 'sage',
      title: 'A long title '.repeat(9),
      status: 'completed',
      cost,
    },
    ...{ summary: `${'word '.repeat(80)}END`, reviewer: 'riley', diffstat: { files: 3, added: 40, removed: 2 } },
    ...{ parts: null, verify: [{ command: 'npm test', before: 'failed' }], attachments: [] },
  }));
  const report = {
    ...{ since: new Date(0).toISOString(), needsYou: [], flaky: [], shipped, cost },
    remarks: [{ kind: 'noticed', task: 'TASK-1', agent: 'sage', text: 'A bug' }],
    stuck: [{ task: 'TASK-999', agent: 'kai', why: 'No key' }],
  };
  const on = (width, height) => draw(reportPage(report, DAY, { width, height }), { width, height });
  expect(on(80, 24).split('\n').length).toBeLessThan(24);
  expect(on(80, 24)).toMatch(
    /TASK-9 .*3 files \+40 -2, approved by riley, verified, \$1.50\).*A bug.*No key.*Cut to fit/s,
  );
  expect(on(Infinity, Infinity).match(/END/g)).toHaveLength(count);
});
