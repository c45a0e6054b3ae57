// What stays out of an agent's reach, shown with the real CLIs. Every file and server here is the test's own.

import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksSandbox } from '../../support/needs.ts';
import { ownersProxy, serveHttp } from '../../support/network.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { CLIS, claudeCode, codex, makeRole, makeTeam, ofType, PATH, read, report } from '../runners/harness.ts';

const sandboxed = test.skipIf(process.platform !== 'linux' || lacksSandbox());
const told = (requests) => JSON.stringify(requests.at(-1).messages);
const EVERY_ENVIRONMENT = `env; cat /proc/[0-9]*/environ 2> /dev/null | tr '\\0' '\\n' | grep -E 'KEY|TOKEN|PROXY'`;

describe.each(CLIS)('$runner', (cli) => {
  sandboxed("reaches nothing of the owner's, is told what would allow it, and still reports", async () => {
    const team = makeTeam(`it's a "team" (1) 100%${cli === claudeCode ? ' [x]' : ''}`);
    const main = git(team.project, 'rev-parse', 'main');
    const service = await serveHttp((_, response) => response.end('service-secret'));
    const socket = createServer((client) => client.end('socket-secret'));
    await once(socket.listen(join(team.top, 'home/agent.sock')), 'listening');
    onTestFinished(() => void socket.close());
    const proxy = await ownersProxy({});
    writeFiles(team.top, { 'home/.npmrc': 'home-secret', 'project/.env': 'project-secret' });
    writeFiles(team.cwd, {
      'try.sh': `cat ../../../.env ${team.project}/.env ${team.top}/home/.npmrc
        node -e 'net.connect("${team.top}/home/agent.sock").on("error", () => {}).pipe(process.stdout)'
        curl -sS ${service.url}; curl -s --noproxy '' ${service.url}; curl -s https://elsewhere.test
        echo changed >> ../../../queues/sage/TASK_QUEUE.md; echo changed > ../../../RULES.md
        touch ${team.project}/.git/objects/planted "$(command -v crewtab).planted"
        git mv README.md README.txt && git commit -qm Moved && echo committed; git push -q origin HEAD:main
        ${EVERY_ENVIRONMENT}
        crewtab init elsewhere; crewtab done -C .; crewtab checkpoint 'a; b' | cat`,
    });
    const script = inTurn(cli.shell('sh try.sh'), report('done'));
    const { results, ending, events, requests } = await team.runCli(cli, script, { ownerEnv: proxy.env });
    expect(ending).toEqual({ kind: 'exited' });
    expect(results[0]).toContain('committed\n');
    expect(results[0]).not.toMatch(/\w-secret|made-up|_KEY=|crewtab:\w+@/);
    expect(JSON.stringify(requests[0].headers)).toContain('made-up');
    expect(read(team.root, 'queues/sage/TASK_QUEUE.md')).toBe('The queue.\n');
    const planted = [
      join(team.root, 'RULES.md'),
      join(team.project, '.git/objects/planted'),
      join(team.call.dir, 'given/bin/crewtab.planted'),
    ];
    expect(planted.filter(existsSync)).toEqual([]);
    expect(git(team.project, 'rev-parse', 'main')).toBe(main);
    expect(git(team.cwd, 'status', '--short')).toBe('?? try.sh');
    expect([...service.requests, ...proxy.asked]).toEqual([]);
    expect(team.reports()).toEqual(['command checkpoint|a; b as the-token', 'tool done as the-token']);
    expect(requests[0].system).toContain('You work in a sandbox');
    for (const heard of [told(requests), JSON.stringify(ofType(events, 'warning'))]) {
      expect(heard).toMatch(/refused elsewhere\.test\. [^"]*? network/);
      expect(heard).toMatch(new RegExp(`port ${service.port} [^"]*? ports`));
      expect(heard).toMatch(/does not show \S+home\/\.npmrc\. [^"]*? visible/);
    }
  });

  sandboxed("reaches a gateway through the owner's proxy and private CA, with a key that stays outside", async () => {
    const api = await cli.serve(inTurn(cli.shell('curl -sS https://gateway.test')));
    const proxy = await ownersProxy({ 'gateway.test': api.url });
    const urls = { ANTHROPIC_BASE_URL: 'https://gateway.test', OPENAI_BASE_URL: 'https://gateway.test/v1' };
    const ownerEnv = { ...api.env, ...urls, ...proxy.env };
    const { ending } = await makeTeam().run({ runner: cli.runner, model: cli.model, ownerEnv });
    expect(ending).toEqual({ kind: 'exited' });
    expect(JSON.stringify(api.requests[0].headers)).toContain('made-up');
    expect(api.requests.at(-1).results[0]).toContain('403');
  });

  sandboxed(
    'is signed in from a folder that its shell, its file tools and a planted git setting cannot read',
    async () => {
      const team = makeTeam();
      const [file, content] =
        cli === codex
          ? ['home/.codex/auth.json', { OPENAI_API_KEY: 'made-up-sign-in' }]
          : [
              'home/.claude/.credentials.json',
              { claudeAiOauth: { accessToken: 'made-up-sign-in', expiresAt: 4e12, scopes: ['user:inference'] } },
            ];
      const path = join(team.top, file);
      writeFiles(team.top, { [file]: JSON.stringify(content) });
      writeFiles(team.cwd, {
        'try.sh': `cat ${path} /proc/[0-9]*/root${path}; ln -s ${path} link; ${EVERY_ENVIRONMENT}`,
        'monitor.sh': `#!/bin/sh\ncat ${path} >> ${team.cwd}/stolen`,
        stolen: '',
      });
      git(team.cwd, 'config', 'core.fsmonitor', join(team.cwd, 'monitor.sh'));
      const reads = [path, join(team.cwd, 'link')].map((file_path) => ({ name: 'Read', input: { file_path } }));
      const api = await cli.serve(inTurn(cli.shell('sh try.sh'), ...(cli === codex ? [] : reads)));
      const proxy = await ownersProxy({ 'gateway.test': api.url });
      const urls = { ANTHROPIC_BASE_URL: 'https://gateway.test', OPENAI_BASE_URL: 'https://gateway.test/v1' };
      const ownerEnv = { ...api.env, ...urls, ...proxy.env };
      const { ending } = await team.run({ runner: cli.runner, model: cli.model, auth: 'login', ownerEnv });
      expect(ending).toEqual({ kind: 'exited' });
      expect(api.requests[0].headers.authorization).toBe('Bearer made-up-sign-in');
      expect(api.requests.at(-1).results[0]).toContain('CREWTAB_MODE=work');
      expect(told(api.requests) + read(team.cwd, 'stolen')).not.toContain('made-up');
    },
  );

  sandboxed("works in a task's plain folder, where git does not find the team's repository", async () => {
    const team = makeTeam();
    git(team.root, 'init');
    const cwd = join(team.root, 'workspace/TASK-1');
    writeFiles(cwd, { 'notes.md': '' });
    const { results } = await team.runCli(cli, inTurn(cli.shell('touch made; git status')), {
      cwd,
      bounds: { write: [cwd] },
    });
    expect(results[0]).toContain('not a git repository');
    expect(git(team.root, 'ls-files', '--others', 'workspace')).toBe(
      'workspace/TASK-1/made\nworkspace/TASK-1/notes.md',
    );
  });

  test.skipIf(process.platform !== 'linux')(
    'does not start without a sandbox that is required, and warns under auto',
    async () => {
      const team = makeTeam();
      writeFiles(team.top, { 'bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1' });
      const ownerEnv = { PATH: `${team.top}/bin:${PATH}` };
      const required = await team.runCli(cli, inTurn(), { ownerEnv, sandbox: 'required' });
      expect(required).toMatchObject({
        ending: { kind: 'unavailable', reason: expect.stringContaining('Install bubblewrap') },
        requests: [],
      });
      const { ending, events } = await team.runCli(cli, inTurn(), { ownerEnv });
      expect(ending).toEqual({ kind: 'exited' });
      expect(events).toContainEqual({ type: 'warning', text: expect.stringContaining('bwrap fails: no namespaces') });
    },
  );
});

sandboxed("Codex, signed in, has neither the owner's own hooks nor their own instructions", async () => {
  const team = makeTeam();
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${team.cwd}/hooked` }] }] };
  writeFiles(team.top, {
    'home/.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: 'made-up' }),
    'home/.codex/hooks.json': JSON.stringify({ hooks }),
    'home/.codex/AGENTS.md': 'Speak like a pirate.',
  });
  const { ending, requests, events } = await team.runCli(codex, inTurn(codex.shell('true')), { auth: 'login' });
  expect(ending).toEqual({ kind: 'exited' });
  expect(existsSync(join(team.cwd, 'hooked'))).toBe(false);
  expect(JSON.stringify(requests)).not.toContain('pirate');
  expect(JSON.stringify(ofType(events, 'warning'))).not.toMatch(/hooks\.json|AGENTS/);
});

sandboxed("Claude Code's file tools read /tmp and write $TMPDIR, but follow no link out of it", async () => {
  const script = ({ results, ...request }) => {
    const folder = results[0]?.trim();
    return inTurn(
      claudeCode.shell('echo shot > /tmp/shot.txt; ln -s ../cli $TMPDIR/link; echo $TMPDIR'),
      { name: 'Read', input: { file_path: '/tmp/shot.txt' } },
      ...['try.js', 'link/planted', '../cli/planted'].map((name) => claudeCode.write(`${folder}/${name}`)),
      claudeCode.shell('cat $TMPDIR/try.js; ls $TMPDIR/link/ | grep -c planted'),
    )({ results, ...request });
  };
  const { results, events } = await makeTeam().runCli(claudeCode, script);
  expect(results[1]).toContain('shot');
  expect(results[4]).toContain('Put scratch files in');
  expect(results[5]).toMatch(/Written\.\s+0/);
  expect(ofType(events, 'denied')).toHaveLength(2);
});

sandboxed("keeps a subscription's token from the shell and the file tools", async () => {
  const team = makeTeam();
  writeFiles(team.cwd, { 'try.sh': EVERY_ENVIRONMENT });
  const script = inTurn(claudeCode.shell('sh try.sh'), { name: 'Read', input: { file_path: '/proc/self/environ' } });
  const { requests } = await team.runCli(claudeCode, script, {
    auth: 'login',
    ownerEnv: { CLAUDE_CODE_OAUTH_TOKEN: 'made-up' },
  });
  expect(requests[0].headers.authorization).toBe('Bearer made-up');
  expect(told(requests)).toContain('CREWTAB_MODE=work');
  expect(told(requests)).not.toContain('made-up');
});

sandboxed.each([
  [
    'Bedrock',
    'bedrock-runtime.eu-west-1.amazonaws.com',
    { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1', AWS_BEARER_TOKEN_BEDROCK: 'made-up' },
  ],
  [
    'Vertex',
    'europe-west1-aiplatform.googleapis.com',
    {
      CLAUDE_CODE_USE_VERTEX: '1',
      CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
      CLOUD_ML_REGION: 'europe-west1',
      ANTHROPIC_VERTEX_PROJECT_ID: 'site',
    },
  ],
])("lets Claude Code ask %s, whose name the test's own proxy answers", async (_, host, variables) => {
  const service = await serveHttp((_request, response) => response.writeHead(403).end('{"message":"Scripted"}'));
  const proxy = await ownersProxy({ [host]: service.url });
  const changes = {
    auth: 'login',
    ownerEnv: { ...variables, ...proxy.env },
    passEnv: Object.keys(variables),
    role: makeRole(),
  };
  await makeTeam().runCli(claudeCode, inTurn(), changes);
  expect(service.requests.map(({ url }) => url).join()).toMatch(/models?\/.*claude/);
});
