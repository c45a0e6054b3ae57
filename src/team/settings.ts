// team/: what crewtab.yaml and the role files mean. Pure, and imports task/ only.
import * as z from 'zod/mini';
import { fillIn } from '../task/commit-message.ts';
import { DAY, MINUTE } from '../task/time.ts';
import { slack } from './slack-settings.ts';
import {
  about,
  agentName,
  duration,
  durationThat,
  hosts,
  runner,
  sandboxChoice,
  strings,
  variableNames,
  whole,
  workerLabel,
} from './values.ts';

/** What this release stores. Settings that name no format are from before 2. */
export const TEAM_FORMAT: number = 2;
/** All that crewtab 0.1 says of a newer team is the name of a key that it does not know. */
export const UPGRADE_HINT = 'needs_crewtab_0.2_or_later';

const PERCENTAGE: string = 'a percentage from 1% to 100%, with its sign';

const dollars = z.number().check(z.nonnegative());
const megabytes = z.int().check(z.nonnegative());
// Node fires a timer of more than 24.8 days at once.
const timeLimit = durationThat((ms) => ms > 0 && ms <= 24 * DAY, 'a time with its unit, above 0s and at most 24d');
const interval = durationThat(
  (ms) => ms > 0 && ms % MINUTE === 0 && DAY % ms === 0,
  'whole minutes that divide a day, so that cron can keep them: 5m, 10m, 15m, 20m, 30m, 1h, 2h, 6h or 1d, say',
);

const percentage = z.pipe(
  z.string({ error: PERCENTAGE }).check(z.regex(/^(100|[1-9]\d?(\.\d+)?) ?%$/, PERCENTAGE)),
  z.transform((text: string): number => Number.parseFloat(text)),
);

const template = (names: string[]): z.ZodMiniString<string> =>
  z
    .string()
    .check(
      z.refine(
        (text) =>
          /^[^\r\n]*\S[^\r\n]*$/.test(text) &&
          !fillIn(text, Object.fromEntries(names.map((name) => [name, '']))).includes('{{'),
        `one line, whose only placeholders are ${names.map((name) => `{{${name}}}`).join(', ')}`,
      ),
    );

const limits = z.strictObject({
  sessions: about(z._default(whole, 3), 'Sessions at once in the team.', 3),
  checks_at_once: about(z.optional(whole), "Runs of one project's checks at once. Left out: as many as `sessions`.", 2),
  session_time: about(z.prefault(timeLimit, '60m'), 'How long one session may run.', '60m'),
  stall_time: about(z.prefault(timeLimit, '15m'), 'How long a session may give no output at all.', '15m'),
  attempts: about(z._default(whole, 3), 'Sessions in a row without progress before a task is blocked.', 3),
  retry_delay: about(z.prefault(duration, '1m'), 'The wait before a retry. It doubles each time, and may be 0s.', '1m'),
  triage_time: about(z.prefault(timeLimit, '2m'), "How long a heartbeat's model call may run.", '2m'),
  check_time: about(z.prefault(timeLimit, '15m'), "How long a project's checks may run.", '15m'),
  commit_time: about(
    z.prefault(timeLimit, '1m'),
    "How long one commit in the team's repository may take, with its hooks and signing.",
    '1m',
  ),
  sessions_per_task: about(z._default(whole, 12), 'Sessions for one task, with progress or without.', 12),
  plans_per_goal: about(
    z._default(whole, 3),
    'Approved plans for one goal: its first, and those for what is missing.',
    3,
  ),
  sessions_per_day: about(z._default(whole, 100), "The team's sessions in any 24 hours.", 100),
  usd_per_session: about(z._default(z.number().check(z.positive()), 10), 'Dollars for one session.', 10),
  usd_per_agent_day: about(z.optional(dollars), 'Dollars for one agent in any 24 hours.', 20),
  usd_per_day: about(z._default(dollars, 50), "The team's dollars in any 24 hours, notional ones included.", 50),
  subscription: about(
    z.prefault(percentage, '80%'),
    "The share of each of a subscription's usage windows past which nothing starts.",
    '80%',
  ),
  wip: about(z._default(whole, 2), 'Tasks that one agent may have in progress.', 2),
  tasks_per_heartbeat: about(z._default(whole, 8), 'Tasks that one heartbeat may create.', 8),
  blocked_time: about(z.prefault(timeLimit, '1d'), 'How long a task waits on others before the manager is told.', '1d'),
  watch_time: about(z.prefault(timeLimit, '30s'), "How long one of a role's watch commands may run.", '30s'),
  free_disk_mb: about(z._default(megabytes, 1024), 'Nothing starts with less free disk than this.', 1024),
  free_memory_mb: about(z._default(megabytes, 512), 'Nothing starts with less free memory than this.', 512),
});

const publish = z.strictObject({
  command: about(z.string(), 'A shell command that runs on the merged code, after merges.', 'npm run deploy'),
  every: about(z.prefault(duration, '0s'), 'The least time between two publishes.', '1w'),
  env: about(z._default(variableNames, []), 'Variables that it gets from the environment or `.env`.', ['CMS_TOKEN']),
});

const issues = z.strictObject({
  label: about(
    z.string().check(z.regex(/^[^,]+$/, 'one label, with no comma')),
    'Each open issue with this label becomes a task.',
    'crewtab',
  ),
  agent: about(z.optional(agentName), 'Whose queue it goes to. Left out: the manager.', 'sage'),
});

const github = z.strictObject({
  repo: about(
    z.string().check(z.regex(/^[\w-]+\/[\w.-]+$/, 'an owner and a name, as in acme/site')),
    'The repository on GitHub.',
    'acme/site',
  ),
  remote: about(z._default(z.string(), 'origin'), "The project's git remote for it.", 'origin'),
  merge_method: about(
    z._default(z.enum(['merge', 'squash', 'rebase']), 'merge'),
    'How a pull request is merged.',
    'squash',
  ),
  ci_start: about(
    z.prefault(duration, '5m'),
    'How long to wait for more CI on a commit that Actions has not begun on.',
    '5m',
  ),
  ignore_jobs: about(z._default(strings, []), 'Jobs, workflows and statuses of CI whose results do not count.', [
    'preview',
  ]),
  issues: about(z.optional(issues), 'Takes tasks from its issues.', { label: 'crewtab' }),
  api_url: about(
    z._default(z.url({ protocol: /^https?$/, error: 'an http or https address' }), 'https://api.github.com'),
    "Where GitHub's API is.",
    'https://api.github.com',
  ),
});

const project = z.strictObject({
  path: about(z.string(), "Its git repository, from the team's root.", '../site'),
  branch: about(z._default(z.string(), 'main'), 'Where finished work is merged.', 'main'),
  setup: about(
    z._default(strings, []),
    'Shell commands that prepare a checkout, and run again when their inputs change.',
    ['npm ci'],
  ),
  setup_inputs: about(
    z.optional(strings),
    'Globs of all the files that `setup` reads. Then it runs once, and each checkout gets a copy of what it made.',
    ['requirements.txt'],
  ),
  copy: about(z._default(strings, []), 'Ignored files and folders that each checkout gets a copy of.', ['.env.test']),
  checks: about(z._default(strings, []), 'Shell commands that must pass before work is merged.', ['npm test']),
  commit_message: about(
    z._default(template(['id', 'title', 'agent']), '{{id}}: {{title}}'),
    "The subject of a task's commit. It may use {{id}}, {{title}} and {{agent}}.",
    'feat: {{title}} ({{id}})',
  ),
  commit_email: about(
    z._default(template(['agent']), '{{agent}}@crewtab.invalid'),
    "The author's address on that commit. It may use {{agent}}.",
    'me+{{agent}}@example.com',
  ),
  push: about(z._default(z.boolean(), false), 'Whether the branch is pushed to its upstream after a merge.', true),
  ports: about(
    z._default(z.array(z.int().check(z.gte(1024), z.lte(65_535))), []),
    "The machine's loopback ports that the sandbox may reach.",
    [5432],
  ),
  network: about(z._default(hosts, []), 'Hosts that the sandbox may reach, besides its package registries.', [
    'api.example.com',
  ]),
  parallel_checks: about(
    z._default(z.boolean(), false),
    "Whether several tasks' checks may use its `ports` at once.",
    true,
  ),
  runs_on: about(z.optional(workerLabel), 'The label of the workers that run its sessions and checks.', 'big'),
  merge_every: about(z.optional(duration), 'The least time between two merges.', '2h'),
  publish: about(z.optional(publish), 'What makes merged work public.', { command: 'npm run deploy', every: '1w' }),
  github: about(z.optional(github), 'Merge through pull requests. The token is GITHUB_TOKEN.', { repo: 'acme/site' }),
});

const CHECKLIST = [
  'Operational Excellence',
  'Security',
  'Reliability',
  'Performance Efficiency',
  'Cost Optimization',
  'Sustainability',
];

const review = z.strictObject({
  reviewer: about(z.optional(agentName), 'An agent, or `owner`. Left out: the manager.', 'riley'),
  tier1: about(
    z._default(strings, ['docs/**/*.{md,markdown,rst,adoc}', '*.md']),
    'Globs of what merges on green checks alone, if it is a small, plain file.',
    ['docs/**'],
  ),
  tier3: about(
    z._default(strings, []),
    'Globs of what needs the checklist too, besides auth, deployment, CI and infrastructure. `!` excepts.',
    ['billing/**'],
  ),
  checklist: about(z._default(strings, CHECKLIST), 'What a tier 3 approval must speak to.', ['Security']),
  rounds: about(z._default(whole, 3), 'Rejections before a task is escalated.', 3),
});

const price = z.strictObject({
  input: about(dollars, 'Dollars for a million input tokens.', 2),
  output: about(dollars, 'Dollars for a million output tokens.', 10),
  cached_input: about(z.optional(dollars), 'Dollars for a million cached input tokens.', 0.2),
});

const models = z.strictObject({
  heartbeat: about(z._default(z.string(), 'sonnet'), 'The cheap model that triages.', 'sonnet'),
  work: about(
    z._default(z.union([z.string(), strings.check(z.minLength(1))]), 'opus'),
    "The model that works, reviews and plans. A list is a ladder, cheapest first. A role's `model` wins.",
    ['sonnet', 'opus'],
  ),
});

const heartbeat = z.strictObject({
  every: about(z.prefault(interval, '30m'), "The time between one agent's heartbeats.", '30m'),
});

const keep = z.strictObject({
  finished_tasks: about(
    z.prefault(duration, '7d'),
    'How long a finished task stays in its queue before it is archived.',
    '7d',
  ),
  transcripts: about(
    z.prefault(duration, '14d'),
    "How long raw transcripts and finished tasks' checkouts stay on disk.",
    '14d',
  ),
});

export const settingsSchema = z.strictObject({
  agents: about(z.array(agentName).check(z.minLength(1)), 'The team. The order sets the stagger.', ['morgan', 'sage']),
  manager: about(z.optional(agentName), 'The agent that assigns work. Left out: the first.', 'morgan'),
  roles: about(z._default(z.string(), 'agents'), 'The folder that holds `<agent>.md`.', '.claude/agents'),
  role_files: about(
    z._default(z.record(z.string(), z.string()), {}),
    'By agent, a role file in that folder that has another name.',
    { qa: 'testing/QA Expert.md' },
  ),
  runner: about(z._default(runner, 'claude-code'), "The program that runs agents. A role's own wins.", 'claude-code'),
  models: about(z.prefault(models, {}), 'Which model does what.', { heartbeat: 'sonnet', work: 'opus' }),
  prices: about(z._default(z.record(z.string(), price), {}), 'By model, for a runner that reports no dollars.', {
    'my-model': { input: 2, output: 10 },
  }),
  auth: about(
    z._default(z.enum(['login', 'api-key']), 'login'),
    "`login` uses the runner's own sign-in. An API key is passed only with `api-key`.",
    'login',
  ),
  env: about(
    z._default(variableNames, []),
    'Variables that every session, setup and check gets beyond the allow-list.',
    ['JAVA_HOME'],
  ),
  sandbox: about(
    z._default(sandboxChoice, 'required'),
    "The sandbox round agents, setup and checks: needed, used where it works, or never used. A role's own wins.",
    'required',
  ),
  visible: about(z._default(strings, []), 'Files and folders that the sandbox can read, besides the toolchains.', [
    '~/sdks',
  ]),
  heartbeat: about(z.prefault(heartbeat, {}), 'The schedule.', { every: '30m' }),
  timezone: about(z.optional(z.string()), "The zone of dates and `Repeat`. Left out: the machine's.", 'Europe/Berlin'),
  limits: about(z.prefault(limits, {}), 'Caps on time, load and money.', { sessions: 3, usd_per_day: 50 }),
  projects: about(
    z._default(z.record(z.string(), project), {}),
    "The repositories that the team works on, by name. An only project is every task's default.",
    { site: { path: '../site', checks: ['npm test'] } },
  ),
  review: about(z.prefault(z.union([z.literal('none'), review]), {}), 'Who reviews what. `none`: nobody does.', {
    reviewer: 'riley',
  }),
  plans: about(
    z._default(z.enum(['approve', 'auto']), 'approve'),
    "Whether a goal's plan waits for your approval, or starts by itself.",
    'approve',
  ),
  chains: about(
    z._default(z.record(z.string(), z.record(z.string(), z.string())), {}),
    'For an agent or role, who gets which follow-up when one of its tasks completes.',
    { pax: { sage: 'Document {{parent_title}}' } },
  ),
  keep: about(z.prefault(keep, {}), "What the manager's heartbeat clears away, by age.", { finished_tasks: '7d' }),
  sync: about(z.optional(z.boolean()), "Whether heartbeats pull and push the team's remote. Left out: yes.", true),
  slack: about(z.optional(slack), 'Where notices go. The token is SLACK_BOT_TOKEN.', { channel: '#team' }),
  format: about(z.optional(z.int().check(z.gte(TEAM_FORMAT))), 'How the team is stored. crewtab writes it.', 2),
  [UPGRADE_HINT]: about(z.optional(z.boolean()), 'Left by the migration, for crewtab 0.1 to show.', true),
});

/** Durations are in milliseconds. */
export type Settings = z.infer<typeof settingsSchema> & { manager: string };
export type Limits = z.infer<typeof limits>;
export type ProjectSettings = z.infer<typeof project>;
export type IssueSettings = z.infer<typeof issues>;
export type GitHubSettings = z.infer<typeof github>;

export type Price = z.infer<typeof price>;
