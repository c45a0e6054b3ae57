import { expect, test } from 'vitest';
import { readSubmission } from '../../../src/engine/gate/submission.ts';
import { authorsOf } from '../../../src/store/history/provenance.ts';
import { openProject } from '../../../src/store/read/projects.ts';
import { openView } from '../../../src/store/read/view.ts';
import { reviewerOf } from '../../../src/task/review-policy.ts';
import { git } from '../../support/scratch.ts';
import { APPROVE, byTask, commitIn, DONE, first, gateTeam } from './scenes.ts';

test('a false "tests passed" is caught, a rejection is reworked, and only then is the work merged', async () => {
  const team = gateTeam({
    project: { checks: ['env; grep -q good code.js || { echo "not good"; exit 1; }'], files: { 'code.js': 'good\n' } },
    env: { SLACK_BOT_TOKEN: 'from-the-environment' },
    files: { '.env': 'GITHUB_TOKEN=from-the-file\n' },
    work: `if ${first('lie')}; then echo bad > code.js; elif ${first('mend')}; then cp "$PROMPT" "$OUT/second"; echo good enough > code.js
      else echo good and tested > code.js; fi; ${DONE}`,
    review: `echo spoilt > code.js; if ${first('no')}; then crewtab reject TASK-1 --reason "It has no test"; else ${APPROVE}; fi`,
  });
  await team.add('sage', 'Mend it', { criterion: 'It is tested' });
  await team.add('kai', 'Build on it', { dependsOn: 'TASK-1', project: 'none', reviewer: 'owner' });
  await team.beat();

  expect(team.sessionsRun()).toEqual([
    'work sage 1',
    'work sage 1',
    'review riley 1',
    'work sage 1',
    'review riley 1',
    'work kai 2',
  ]);
  expect(team.readOut('second')).toContain('not good');
  expect(team.readOut('prompt-work-TASK-1')).toContain('It has no test');
  expect(team.read('queues/sage/LEARNINGS.md')).toContain('TASK-1, rejected by riley: It has no test');
  expect(team.readOut('prompt-review-TASK-1')).toMatch(/It is tested.*Checks passed on.*\+good and tested/s);
  expect(team.read('workspace/TASK-1-review.md')).toContain('CI=true');
  expect(team.read('workspace/TASK-1-review.md')).not.toMatch(/_TOKEN/);
  expect(git(team.site, 'show', 'main:code.js')).toBe('good and tested');

  expect(await team.needs()).toEqual(['review']);
  expect(team.notices().filter((notice) => notice.startsWith('REVIEW: kai TASK-2'))).toHaveLength(1);
  await team.ok('approve', 'TASK-2');
  expect((await team.get(2)).status).toBe('completed');
});

test('the tier comes from the paths that changed, and a team adds to the guarded ones', async () => {
  const files = { 'app/src/auth/login.js': 'a long enough line\n', 'app/docs/a.md': 'a\n', 'other.js': '' };
  const review = { tier3: ['billing/**', '!infra/notes/**'] };
  const made = gateTeam({ project: { path: '../site/app', files }, settings: { review } });
  const task = await made.add('sage', 'Anything');
  const { team } = await openView(made.root);
  const project = await openProject(team, 'site');
  const tierAfter = async (change: () => void) => {
    git(made.site, 'checkout', '-B', 'crewtab/TASK-1', 'main');
    change();
    return (await readSubmission(team, task, project)).tier;
  };
  const tiers = {
    'app/docs/b.md': 1,
    'app/docs/CLAUDE.md': 2,
    'app/a.test.js': 2,
    'app/billing/a.js': 3,
    'app/Infra/a': 3,
    'app/infra/notes/a': 2,
    'docs/outside.md': 3,
  };
  for (const [path, tier] of Object.entries(tiers)) {
    expect(await tierAfter(() => commitIn(made.site, { 'app/docs/a.md': 'b\n', [path]: 'x' })), path).toBe(tier);
  }
  const rename = () => {
    git(made.site, 'mv', 'app/src/auth/login.js', 'app/docs/login.md');
    git(made.site, 'commit', '-m', 'Move');
  };
  expect(await tierAfter(rename)).toBe(3);
});

test('a reviewer is never an author, and has a working role of a high enough level', () => {
  const levels = new Map(
    Object.entries({ morgan: 'engineer', riley: 'engineer', sage: 'senior', kai: 'junior', pax: 'engineer' }),
  );
  const pick = (task, policy = {}, authors = []) =>
    reviewerOf(
      { agent: 'pax', reviewer: null, tier: 2, ...task },
      { reviewer: 'riley', manager: 'morgan', levels, ...policy },
      authors,
    );
  expect(pick({ tier: 3 })).toBe('riley');
  expect(pick({ agent: 'riley' })).toBe('sage');
  expect([pick({ reviewer: 'kai', tier: 1 }), pick({ reviewer: 'kai' })]).toEqual(['kai', 'riley']);
  expect(pick({}, { reviewer: 'broken' })).toBe('sage');
  expect([2, 3].map((tier) => pick({ tier }, {}, ['riley', 'sage']))).toEqual(['morgan', 'owner']);
});

test("docs merge alone unless they are a junior's, tier 3 needs its checklist, and an empty task is reviewed", async () => {
  const team = gateTeam({
    settings: { review: { reviewer: 'riley', checklist: ['Security', 'Cost'] } },
    roles: { kai: { level: 'junior' } },
    project: {},
    work: `${byTask({ '[12]': 'echo a > $CREWTAB_TASK.md', 3: 'mkdir -p auth; echo a >> auth/a.js' })}; ${DONE}`,
    review: byTask({
      '[24]': APPROVE,
      3: `if ${first('silent')}; then ${APPROVE} --checklist "Security: hashed" --checklist "Cost: N/A" 2> "$OUT/refused"
        else ${APPROVE} --checklist "security: hashed" --checklist "Cost: N/A, no new load"; fi`,
    }),
  });
  for (const agent of ['sage', 'kai', 'morgan', 'sage']) await team.add(agent, 'Do it');
  await team.beat();
  expect(
    team
      .sessionsRun()
      .filter((call) => call.startsWith('review'))
      .sort(),
  ).toEqual([2, 3, 3, 4].map((n) => `review riley ${n}`));
  expect(team.readOut('refused')).toContain('silent on: Cost');
  expect(await team.get(3)).toMatchObject({ status: 'completed', tier: 3, rejections: 1, approvedBy: 'riley' });
  expect(team.readOut('prompt-review-TASK-4')).toContain('No file was changed');
  expect(team.onMain()).toEqual(['README.md', 'TASK-1.md', 'TASK-2.md', 'auth/a.js']);
});

test('endless rejections and a reviewer with no verdict are escalated, and the owner overrides in the open', async () => {
  const team = gateTeam({
    settings: { review: { reviewer: 'riley', rounds: 2 } },
    limits: { attempts: 2 },
    project: {},
    work: `echo more >> $CREWTAB_TASK.js; ${DONE}`,
    review: byTask({ 1: 'crewtab reject TASK-1 --reason No' }),
  });
  await team.add('sage', 'Never right');
  await team.add('kai', 'Never judged');
  await team.ok('pause', 'riley');
  await team.beat();
  expect(team.sessionsRun().sort()).toEqual(['work kai 2', 'work sage 1']);
  await team.ok('resume', 'riley');
  await team.beat();
  expect((await team.get(1)).blockedReason).toContain('rejected 2 times');
  expect((await team.get(2)).blockedReason).toContain('2 reviews in a row gave no verdict');
  expect(team.onMain()).toEqual(['README.md']);

  await team.ok('done', 'TASK-1', '--override');
  await team.ok('unblock', 'TASK-2');
  await team.ok('approve', 'TASK-2');
  await team.quiet();
  expect(team.onMain()).toEqual(['README.md', 'TASK-1.js', 'TASK-2.js']);
  expect(team.subjects()).toEqual(
    expect.arrayContaining([
      'TASK-1: in-review by override (Owner)',
      'TASK-1: completed by override (sage)',
      'TASK-2: approved by override (Owner)',
    ]),
  );
});

test("an approval holds, and the authors are known, whatever the user's grep.patternType", async () => {
  const team = gateTeam({ project: {}, limits: { sessions_per_day: 3 } });
  team.git('config', 'grep.patternType', 'fixed');
  await team.add('sage', 'Code');
  await team.beat();
  expect(team.sessionsRun()).toEqual(['work sage 1', 'review riley 1']);
  expect((await team.get(1)).status).toBe('completed');
  expect(await authorsOf(team.root, 'TASK-1')).toContain('sage');
});
