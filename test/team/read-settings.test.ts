import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeProblem } from '../../src/task/problem.ts';
import { nearest } from '../../src/team/nearest.ts';
import { readSettings } from '../../src/team/read-settings.ts';
import { roleSchema } from '../../src/team/role.ts';
import { settingsSchema } from '../../src/team/settings.ts';
import { child, keysOf, shapeOf } from '../../src/team/shape.ts';

const TEAM = 'agents: [morgan, sage]\n';
const said = (text) => readSettings(text).problems.map(describeProblem).join('\n');

test('only the agents are required, and the result is plain JSON', () => {
  const reading = readSettings(TEAM);
  expect(reading.settings).toMatchObject({
    manager: 'morgan',
    heartbeat: { every: 1_800_000 },
    limits: { sessions: 3, session_time: 3_600_000, usd_per_day: 50 },
    review: { rounds: 3 },
  });
  expect(JSON.parse(JSON.stringify(reading))).toStrictEqual(reading);
});

test.each([
  ['\uFEFF---\r\nagents:\r\n  - morgan\r\n\r\n  - sage', TEAM],
  ['Agents: Morgan, Sage\nManager: MORGAN', TEAM],
  [`${TEAM}limits:\nprojects:\nreview:\nslack:\nmodels: ~\n`, TEAM],
  [`${TEAM}runner: Claude Code\nreview: None`, `${TEAM}review: none`],
  [`${TEAM}limits:\n  USD-per-day: $20\n  wip: "1"`, `${TEAM}limits: { usd_per_day: 20, wip: 1 }`],
  [`${TEAM}slack:\n  channel: #team # ours`, `${TEAM}slack: { channel: "#team" }`],
  [`${TEAM}slack: { channel: #team }`, `${TEAM}slack: { channel: "#team" }`],
  [`${TEAM}review:\n  tier3: a/*.{x,y}, b/**`, `${TEAM}review: { tier3: ["a/*.{x,y}", "b/**"] }`],
  [
    `${TEAM}projects:\n  a: &a { path: x }\n  b: { <<: *a, branch: dev }`,
    `${TEAM}projects: { a: { path: x }, b: { path: x, branch: dev } }`,
  ],
])('%j means the same as its clean spelling', (typed, clean) => {
  expect(said(typed)).toBe('');
  expect(readSettings(typed)).toEqual(readSettings(clean));
});

test('commands, branches and project names stay as they are typed', () => {
  const text = `${TEAM}projects:\n  Site:\n    path: .\n    branch: 1.10\n    checks: echo A, b\n    setup: [true]`;
  expect(readSettings(text).settings.projects).toEqual({
    Site: {
      ...readSettings(`${TEAM}projects: { bare: { path: . } }`).settings.projects.bare,
      path: '.',
      branch: '1.10',
      checks: ['echo A, b'],
      setup: ['true'],
    },
  });
});

test('the owner may be the reviewer, and a retry may be immediate', () => {
  expect(said(`${TEAM}review: { reviewer: Owner }\nlimits: { retry_delay: 0s }`)).toBe('');
});

test('every problem is told at once, with its place and an example', () => {
  expect(said('agents: [morgan, owner, morgan]\nmanager: morgen\nlimits:\n  sesions: 2\n  session_time: 60\n')).toBe(
    `crewtab.yaml:1:18: "owner" is a reserved name
  Give the agent another name.
  Example: agents: [morgan, sage]
crewtab.yaml:1:25: the agent "morgan" is listed twice
  List each agent once.
  Example: agents: [morgan, sage]
crewtab.yaml:2:1: manager "morgen" is not one of the agents
  Use one of: morgan, owner
  Example: manager: morgan
crewtab.yaml:4:3: unknown key "sesions" in limits
  Did you mean "sessions"?
  Example: sessions: 3
crewtab.yaml:5:3: limits.session_time cannot be "60"
  It must be a time with its unit, above 0s and at most 24d.
  Example: session_time: 60m`,
  );
});

test.each([
  ['usd_per_day: 5', /:2:1: .*\n.*indented under limits/],
  ['checks: [x]', /indented under projects.<name>/],
  ['limitz:', /Did you mean "limits"/],
  ['heartbeat: { every: 7m }', /:2:14: .*\n.*cron can keep/],
  ['heartbeat: { every: 30s }', /cron can keep/],
  ['heartbeat: 30m', /Example: heartbeat: { every: 30m }/],
  ['timezone: Tokyo', /unknown time zone.*Example: timezone: Asia\/Tokyo/s],
  ['limits: { stall_time: 0s }', /above 0s/],
  ['limits: { session_time: 30d }', /at most 24d/],
  ['limits: { sessions: 0 }', /more than 0/],
  ['limits: { usd_per_day: lots }', /must be a number/],
  ['limits: { wip: 1, WIP: 2 }', /limits.wip is set twice/],
  ['runner: { acp: my-agent --acp }', /must be a list.*Example: acp: \[my-agent, --acp\]/s],
  ['runner: codx', /Did you mean "codex"/],
  ['runner: { command: ./agent --flag }', /must be a list.*Example: command: \[.\/my-agent, --flag\]/s],
  ['review: false', /one of: none; or a section with reviewer/],
  ['review:\n  rounds: many\n  reviewr: sage', /:3:3: review.rounds.*:4:3: .*"reviewer"/s],
  ['review: { reviewer: kai }', /review.reviewer "kai" is not one of the agents/],
  ['projects:\n  site: { path: a, commit_message: "{{titel}}" }', /placeholders are \{\{id\}\}, \{\{title/],
  ['review:\n  tier1:', /tier1 is empty/],
  ['review:\n  tier1: [*.md]', /:3:11: YAML does not read "\*"/],
  ['limits: &a { wip: *a }', /:2:19: YAML does not read "\*"/],
  ['projects:\n  site:', /:3:3: projects.site.path is missing\n {2}Example: path: ..\/site/],
  ['projects:\n  a:\n    path: .\n    checks:\n      - ! grep TODO x', /:6:\d+: YAML does not read "!"/],
  ['projects:\n  a:\n    path: .\n    checks: |\n      one\n      two', /must be a list/],
  ['env: [KEY=value]', /with no value/],
  ['slack: { channel: x, api_url: "localhost:1" }', /http or https/],
  ['limits:\n\twip: 1', /:3:1: .*Indent with spaces/s],
  ['agents: [kai]', /:2:1: .*set twice/s],
])('%j is refused with its cause', (line, cause) => {
  expect(readSettings(TEAM + line).settings).toBeNull();
  expect(said(TEAM + line)).toMatch(cause);
});

test.each(['', '# nothing\n', 'agents:', 'agents: []', '- morgan', 'hello'])(
  '%j is shown how to list agents',
  (text) => {
    expect(said(text)).toMatch(/^crewtab.yaml:1:1: .*Example: agents: \[morgan, sage\]/s);
  },
);

test('any text gives settings or a placed problem', () => {
  const words = ['agents', 'limits', 'review', 'projects', 'constructor', '__proto__', ': ', '\n', '  ', '- ', 'a'];
  const text = fc.array(fc.constantFrom(...words, ...'[]{}*&!"?,', '&a ', '*a', '<<'), { maxLength: 16 });
  const property = fc.property(text, (parts) => {
    const { settings, problems } = readSettings(parts.join(''));
    return settings !== null || (problems.length > 0 && problems.every(({ line, column }) => line > 0 && column > 0));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('every key has a description and an example', () => {
  const bare = (shape, at) =>
    (keysOf(shape).length === 0 && shape.type === 'object' ? bare(child(shape, 'any'), at) : []).concat(
      keysOf(shape).flatMap((key) => {
        const inner = child(shape, key);
        return [...(inner.description && inner.examples ? [] : [`${at}.${key}`]), ...bare(inner, `${at}.${key}`)];
      }),
    );
  for (const schema of [settingsSchema, roleSchema]) expect(bare(shapeOf(schema), '')).toEqual([]);
});

test('a suggestion is a slip away, or there is none', () => {
  const known = ['list', 'lint', 'status', 'heartbeat'];
  expect(['lsit', 'STATSU', 'hartbeet', 'deploy', ''].map((word) => nearest(word, known))).toEqual([
    'list',
    'status',
    'heartbeat',
    null,
    null,
  ]);
});
