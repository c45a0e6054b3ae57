import { expect, test } from 'vitest';
import { fetchThrough, networkOf, proxyFor } from '../../src/os/network.ts';
import { green, onGitHub } from '../engine/gate/github/scene.ts';
import { slackTeam } from '../engine/slack/scene.ts';
import { startGitHub, TOKEN } from '../support/github.ts';
import { behindProxy } from '../support/proxy.ts';
import { git } from '../support/scratch.ts';

test.each([
  ['', true],
  ['*', false],
  ['localhost, Example.com', false],
  ['.example.com', false],
  ['api.example.com:443', false],
  ['api.example.com:8443', true],
  ['ample.com', true],
])('with NO_PROXY=%s, the proxy is used: %s', (NO_PROXY, isUsed) => {
  const network = networkOf('/', { HTTPS_PROXY: 'proxy.example:3128', NO_PROXY });
  expect(proxyFor(network, new URL('https://api.example.com'))).toBe(isUsed ? 'http://proxy.example:3128' : null);
});

test('a private CA is trusted only where it is named, with or without the proxy', async () => {
  const { url, proxy, ca, tunnels } = await behindProxy((await startGitHub()).url);
  const get = (env) =>
    fetchThrough(networkOf('/', env))(url).then(
      ({ status }) => status,
      (error) => (error.cause ?? error).message,
    );
  expect(await get({ HTTPS_PROXY: proxy })).toMatch(/self.signed/);
  expect(await get({ NODE_EXTRA_CA_CERTS: `${ca}.missing` })).toContain('NODE_EXTRA_CA_CERTS cannot be read');
  tunnels.length = 0;
  expect([await get({ HTTPS_PROXY: proxy, NO_PROXY: 'localhost', NODE_EXTRA_CA_CERTS: ca }), tunnels]).toEqual([
    401,
    [],
  ]);
  expect(await get({ HTTPS_PROXY: `http://me:word@${proxy}`, NODE_EXTRA_CA_CERTS: ca })).toBe(401);
  expect(tunnels).toEqual([`${new URL(url).host} me:word`]);
});

test("a heartbeat reaches GitHub's API and git by the proxy and the CA in .env", async () => {
  const { hub, team } = await onGitHub({}, { settings: { review: 'none' } });
  const { url, proxy, ca, tunnels } = await behindProxy(hub.url);
  // Nothing listens on port 2, so only the proxy leads anywhere.
  const hidden = url.replace(/\d+$/, '2');
  team.retype('crewtab.yaml', hub.url, hidden);
  git(team.site, 'remote', 'set-url', 'origin', `${hidden}/site.git`);
  team.write({ '.env': `GITHUB_TOKEN=${TOKEN}\nHTTPS_PROXY=http://${proxy}\nNODE_EXTRA_CA_CERTS=${ca}\n` });
  hub.runs = () => green;
  await team.add('sage', 'Code');
  await team.beat();
  expect(await team.get(1)).toMatchObject({ waiting: null, status: 'completed' });
  expect(new Set(tunnels)).toEqual(new Set(['localhost:2']));
});

test('a heartbeat reaches Slack by the proxy and the CA in .env', async () => {
  const { slack, front, team } = await slackTeam();
  const { proxy, ca } = await behindProxy(front.url);
  const settings = team.read('crewtab.yaml').replace(new URL(front.url).origin, 'https://localhost:2');
  team.write({ 'crewtab.yaml': settings, '.env': `HTTPS_PROXY=${proxy}\nNODE_EXTRA_CA_CERTS=${ca}\n` });
  await team.ok('pause', '--reason', 'By the proxy');
  await team.ok('heartbeat', 'riley');
  expect(JSON.stringify(await slack.messages())).toContain('By the proxy');
});
