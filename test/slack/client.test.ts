import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkSlack } from '../../src/slack/check.ts';
import { postToSlack } from '../../src/slack/client.ts';
import { describeFailure, readFailure } from '../../src/slack/failure.ts';
import { readDirective, readReply, unescapeSlack } from '../../src/slack/words.ts';
import { startSlackEmulator } from '../support/slack-emulator.ts';
import { startScriptedSlack } from '../support/slack-scripted.ts';

const access = ({ url, token }) => ({ apiUrl: url, token });
const post = (slack, message = {}) =>
  postToSlack(access(slack), { channel: '#team', text: 'Hello', key: 'k', ...message }).catch(readFailure);
const json = (body) => (response) => response.end(JSON.stringify(body));

test('a message reaches a channel by name or ID, and a reply its thread', async () => {
  const slack = await startSlackEmulator();
  const sent = await post(slack, { text: 'UNBLOCK: kai TASK-12 — sage TASK-34 completed' });
  expect(sent).toEqual({ ts: expect.stringMatching(/^\d+\.\d+$/), channel: await slack.channelId() });
  await post(slack, { channel: sent.channel, text: 'Started', thread: sent.ts });
  await post(slack, { channel: '#Secret' });
  expect(await slack.messages()).toEqual(['UNBLOCK: kai TASK-12 — sage TASK-34 completed']);
  expect(await slack.messages('#secret')).toEqual(['Hello']);
  const thread = await slack.owner.conversations.replies({ channel: sent.channel, ts: sent.ts });
  expect(thread.messages.at(-1).text).toBe('Started');
});

test('text pings nobody, is not markup and unfurls nothing', async () => {
  const slack = await startScriptedSlack(json({ ok: true, ts: '1.1', channel: 'C1' }));
  await post(slack, { text: '<!channel> <@U1> @here *a* & b' });
  expect(slack.requests).toEqual([
    {
      method: 'chat.postMessage',
      channel: 'team',
      text: '&lt;!channel&gt; &lt;@U1&gt; @here *a* &amp; b',
      mrkdwn: 'false',
      unfurl_links: 'false',
      unfurl_media: 'false',
      metadata: '{"event_type":"crewtab_post","event_payload":{"key":"k"}}',
    },
  ]);
});

test('long text is cut between characters', async () => {
  const slack = await startSlackEmulator();
  for (const text of ['&'.repeat(50_000), '🙂'.repeat(50_000), 'a'.repeat(4000)]) await post(slack, { text });
  expect(await slack.messages()).toEqual([`${'&amp;'.repeat(799)}…`, `${'🙂'.repeat(1999)}…`, 'a'.repeat(4000)]);
});

test.each([
  ['a 429', (response) => response.writeHead(429, { 'retry-after': '600' }).end(), /rate/, 600_000],
  ['a 429 with no delay', (response) => response.writeHead(429).end(), /Retry header/, null],
  ['a 503', (response) => response.writeHead(503).end(), /HTTP 503/, null],
  ['a fault at Slack', json({ ok: false, error: 'internal_error' }), /internal_error/, null],
  ['a sign-in page', (response) => response.end('<html>Welcome</html>'), /did not come from Slack/, null],
  ['a hang', () => {}, /timeout/, null],
  ['a hang within the answer', (response) => response.write('{"ok"'), /timeout/, null],
  ['a dropped connection', (response) => response.destroy(), /could not be reached/, null],
])('after %s the message waits, and is not retried at once', async (_name, answer, reason, retryAfterMs) => {
  const slack = await startScriptedSlack(answer);
  expect(await post(slack)).toMatchObject({ mend: null, cause: expect.stringMatching(reason), retryAfterMs });
  expect(slack.requests).toHaveLength(1);
});

test('a refusal says what to mend, and never shows the token', async () => {
  const slack = await startSlackEmulator();
  const revoked = await startScriptedSlack(json({ ok: false, error: 'token_revoked' }));
  const refusal = async (to, channel = '#team') => describeFailure(await post(to, { channel }), channel);
  expect(await refusal(slack, '#nope')).toMatch(/channel_not_found for #nope. Check the channel's name/);
  expect(await refusal(await startSlackEmulator({ scopes: ['channels:read'] }))).toMatch(/missing_scope.*doctor/);
  expect(await refusal(revoked)).toMatch(/SLACK_BOT_TOKEN/);
  expect(await refusal({ ...slack, token: 'xoxb-se\ncret' })).toMatch(/^(?!.*cret).*SLACK_BOT_TOKEN/s);
});

test('the check finds public and private channels, and posts nothing', async () => {
  const slack = await startSlackEmulator();
  for (const channel of ['#team', '#secret', await slack.channelId()]) {
    expect(await checkSlack(access(slack), [channel], false)).toEqual([
      { ok: true, detail: expect.stringMatching(/as crewtab$/), mend: null },
      { ok: true, detail: `The app can post in ${channel}`, mend: null },
    ]);
  }
  expect(await slack.messages()).toEqual([]);
});

test('the check tells a missing channel, an archived one and one that the app is not in', async () => {
  const slack = await startSlackEmulator();
  await slack.owner.conversations.create({ name: 'other' });
  await slack.owner.conversations.archive({ channel: await slack.channelId() });
  const mends = { '#nope': /channel's name/, '#team': /Unarchive/, '#other': /\/invite/ };
  for (const [channel, mend] of Object.entries(mends)) {
    expect((await checkSlack(access(slack), [channel], false))[1]).toMatchObject({
      ok: false,
      mend: expect.stringMatching(mend),
    });
  }
});

test('with only chat:write, the check says that it could not see the channel', async () => {
  const slack = await startSlackEmulator({ scopes: ['chat:write'] });
  expect((await checkSlack(access(slack), ['#team'], false))[1]).toMatchObject({
    ok: true,
    detail: expect.stringMatching(/not checked/),
  });
});

test('the check reads the scopes, and pages through the channels', async () => {
  const slack = await startScriptedSlack((response, { cursor }) => {
    const page = cursor
      ? { channels: [{ name: 'team', is_member: true }] }
      : { response_metadata: { next_cursor: '2' } };
    json({ ok: true, ...page })(response.setHeader('x-oauth-scopes', 'channels:read'));
  });
  expect(await checkSlack(access(slack), ['#team'], false)).toMatchObject([
    { ok: true },
    { ok: false, detail: 'The token lacks the chat:write scope, so nothing is posted' },
    { ok: true, detail: 'The app can post in #team' },
  ]);
});

test('the check reports a Slack that is down', async () => {
  const slack = await startScriptedSlack(() => {});
  slack.close();
  expect(await checkSlack(access(slack), ['#team'], false)).toMatchObject([
    { ok: false, detail: expect.stringMatching(/ECONNREFUSED/) },
  ]);
});

test("the manifest's scopes pass the check, and listening needs each of them", async () => {
  const { bot } = parse(readFileSync('docs/slack-app-manifest.yaml', 'utf8')).oauth_config.scopes;
  const faults = async (scopes) => {
    const slack = await startScriptedSlack((response, { method }) => {
      const refused = method === 'conversations.list' && !scopes.includes('channels:read');
      const body = refused
        ? { ok: false, error: 'missing_scope' }
        : { ok: true, channels: [{ name: 'team', is_member: true }] };
      json(body)(response.setHeader('x-oauth-scopes', scopes.join()));
    });
    return (await checkSlack(access(slack), ['#team'], true)).filter(({ ok }) => !ok).map(({ mend }) => mend);
  };
  expect(await faults(bot)).toEqual([]);
  for (const scope of bot)
    expect(await faults(bot.filter((other) => other !== scope))).toEqual([expect.stringContaining(scope)]);
});

test('a reply to a thread that is gone goes to the channel', async () => {
  const slack = await startScriptedSlack((response, { thread_ts }) =>
    json(thread_ts ? { ok: false, error: 'cannot_reply_to_message' } : { ok: true, ts: '2.2', channel: 'C1' })(
      response,
    ),
  );
  expect(await post(slack, { thread: '1.1' })).toEqual({ ts: '2.2', channel: 'C1' });
});

test("Slack's markup reads as it was typed", () => {
  expect(
    unescapeSlack(
      'a &lt;b&gt; &amp;amp; <http://README.md|README.md> <https://a.test?x=1&amp;y=2|this> <#C1|ops> <!here>',
    ),
  ).toBe('a <b> &amp; README.md this (https://a.test?x=1&y=2) #ops @here');
});

test('a directive starts with the app or a name, and a verdict with a word that stands alone', () => {
  const directive = (text) => readDirective(text, 'UAPP', ['sage']);
  expect(directive('<@UAPP> Ship it')).toEqual({ agent: null, text: 'Ship it' });
  for (const text of ['Sage: Ship it', '@sage Ship it', '<@UAPP> sage: Ship it'])
    expect(directive(text)).toEqual({ agent: 'sage', text: 'Ship it' });
  for (const text of ['sage is slow', 'Note: lunch', '<@UOTHER> sage: look', 'ask <@UAPP>'])
    expect(directive(text)).toBeNull();
  for (const text of ['Approve', 'approve!', '*approve*', 'approve: fine', '<@UAPP> approve\nSecurity: N/A'])
    expect(readReply(text).word).toBe('approve');
  for (const text of [
    'approve?',
    'approve once it builds',
    "don't approve",
    '&gt; approve',
    '~approve~',
    'approve :thinking_face:',
  ])
    expect(readReply(text).word).toBeNull();
});
