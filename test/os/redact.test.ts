import { expect, test } from 'vitest';
import { leakableSecrets, redactor, secretFinder } from '../../src/os/redact.ts';

// Put together here, so that no scanner takes this file for a leak.
const body = (length) => 'aB3dE5gH7j'.repeat(20).slice(0, length);
const key = (end) => [`-----BEGIN RSA PRIVATE ${'KEY'}-----`, body(64), body(64), ...end].join('\n');
const redact = redactor(secretFinder({}, []));

test.each([
  `sk-ant-api03-${body(40)}_-x`,
  `sk-proj-${body(40)}`,
  `sk-${body(48)}`,
  `xoxb-123456-${body(24)}`,
  `ghp_${body(36)}`,
  `github_pat_${body(22)}_${body(59)}`,
  `AKIA${body(16).toUpperCase()}`,
  `npm_${body(36)}`,
  `eyJ${body(20)}.eyJ${body(30)}.${body(43)}`,
  key(['QQ==', `-----END RSA PRIVATE ${'KEY'}-----`]),
  key([]),
])('hides the shape %#, also after an escape', (secret) => {
  for (const before of ['', 'KEY=', 'line\\n', '%3D', '\u001b[31m']) {
    expect(redact(`${before}${secret} and more`)).toBe(`${before}[redacted] and more`);
  }
});

test.each([
  ['Authorization: Bearer ', 'abc.DEF', '"'],
  ['authorization: Basic ', 'dXNlcjpwYXNz', '\n'],
  ['with Bearer ', body(20), ' it works'],
  ['postgres://app:', 'p@ss%20word', '@db:5432/x'],
  ['aws_secret_access_key = ', `${body(20)}/${body(19)}`, ''],
  ['https://hooks.slack.com/services/', `T01/B02/${body(24)}`, ''],
])('hides only the secret in %s…', (before, secret, after) => {
  expect(redact(before + secret + after)).toBe(`${before}[redacted]${after}`);
});

test('hides known values however they are spelt', () => {
  const password = 'c0rrect "horse" & staple';
  const env = { PGPASSWORD: password, npm_config__authToken: 'plainletters', DATABASE_URL: 'mysql://me:hunter2@db/x' };
  const dotenv = {
    ODD: body(32),
    HOOK: `https://example.com/in/${body(30).toLowerCase()}`,
    AWS_SECRET: `/${body(39)}`,
  };
  const forms = [password, encodeURIComponent(password), btoa(password), 'plainletters', 'hunter2'];
  const hide = redactor(secretFinder(env, [dotenv]));
  for (const secret of [...forms, ...Object.values(dotenv)]) expect(hide(`<${secret}>`)).toBe('<[redacted]>');
  expect(hide(JSON.stringify({ password }))).toBe('{"password":"[redacted]"}');
});

test('a known value inside a longer token does not leave the rest to be seen', () => {
  expect(redactor(secretFinder({ MY_KEY: 'aB3dE5' }, []))(`ghp_${body(36)}`)).toBe('[redacted]');
});

test('leaves settings and ordinary text alone', () => {
  const settings = {
    PORT: '3000',
    USE_TOKEN: 'true',
    EMPTY_KEY: '',
    MAX_THINKING_TOKENS: '100000',
    MODEL: 'claude-sonnet-4-5-20250929',
    TOKEN_URL: 'https://example.com/oauth/token',
    PWD: '/home/me/team',
    SSH_AUTH_SOCK: '/tmp/ssh-XXab12CD34ef56gh78/agent.1',
    GOOGLE_APPLICATION_CREDENTIALS: '/etc/google/key.json',
    GIT_AUTHOR_NAME: 'The Owner',
    BASE_COMMIT: '856afd8c0ffee0ddba11856afd8c0ffee0ddba11',
    DB_PASSWORD: 'postgres',
  };
  const text = `${Object.values(settings).join('\n')}
    task-management-for-teams-of-coding-agents, risk-ant-colonies, disk-0123456789abcdef0123456789, npm_config_registry
    Bearer authentication is used. Authorization: Bearer $TOKEN. The Authorization: Bearer header. git@example.com:a/b.git
    {"url":"http://localhost:3000","email":"me@example.com"} https://example.com:8080/@scope/name`;
  expect(redactor(secretFinder(settings, [settings]))(text)).toBe(text);
});

test.each([
  ['your-api-key-here', false],
  ['<YOUR_API_TOKEN>', false],
  ['sk-key-goes-here', false],
  ['change-me-in-production', false],
  ['dev_secret_change_in_production', false],
  ['correct horse battery staple', true],
  ['exchange-in-the-morning', true],
  ['your-8f3a91c07be2', true],
])('%j as the value of a key is a secret: %s', (value, isSecret) => {
  const file = { API_KEY: value };
  expect(secretFinder({}, [file])(value).length > 0).toBe(isSecret);
  expect(leakableSecrets({}, [file]).includes(value)).toBe(isSecret);
});

test.each([
  ['NEXT_PUBLIC_STRIPE_KEY', `pk_live_${body(24)}`, false],
  ['VITE_FIREBASE_API_KEY', `AIza${body(35)}`, false],
  ['PUBLIC_MAP_TOKEN', body(32), false],
  ['REACT_APP_SENTRY_DSN', `https://${body(32)}@example.com/1`, false],
  ['STRIPE_PUBLISHABLE_KEY', `pk_live_${body(24)}`, false],
  ['VITE_OPENAI_KEY', `sk-${body(40)}`, true],
  ['NEXT_PUBLIC_CLIENT_SECRET', body(32), true],
  ['REPUBLIC_API_KEY', body(32), true],
])('%s=%s may not be in code: %s', (name, value, isSecret) => {
  const file = { [name]: value };
  expect(leakableSecrets({}, [file]).includes(value)).toBe(isSecret);
  expect(secretFinder({}, [file])(value).some(({ variable }) => variable === name)).toBe(isSecret);
});

// A search that is quadratic would take hours, and the test would time out.
test.each(['a', 'eyJ-', 'sk-', 'sk-ant-', '://a:', ':a', 'Bearer ', '[1;', key([]).slice(0, 32)])(
  'gets through megabytes of %j',
  (unit) => {
    expect(redact(`://${unit.repeat(2 ** 21 / unit.length)} ghp_${body(36)}`).slice(-11)).toBe(' [redacted]');
  },
);
