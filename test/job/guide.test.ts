// A project's own set-up for agents, shown with the real CLIs.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { readRole } from '../../src/format/role/read-role.ts';
import { withGuide } from '../../src/job/guide/guide.ts';
import { lacksSandbox } from '../support/needs.ts';
import { serveHttp } from '../support/network.ts';
import { git, PACKAGE_ROOT, writeFiles } from '../support/scratch.ts';
import { inTurn } from '../support/scripted-api.ts';
import { steppedTeam } from '../support/sessions-in-process.ts';
import { CLIS, claudeCode, makeRole, makeTeam, ofType, read } from './runners/harness.ts';

const sandboxed = test.skipIf(lacksSandbox());
const skill = (name: string, more = '') =>
  `---\nname: ${name}\ndescription: Use when: ${name}-fits\n${more}---\n${name}-body\n`;

/** The files are on the project's branch and in the checkout. */
function makeProject(files: Record<string, string>, links: Record<string, string> = {}) {
  const team = makeTeam();
  writeFiles(team.project, files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(team.project, path));
  git(team.project, 'add', '-A');
  git(team.project, 'commit', '-m', 'Set up');
  git(team.cwd, 'pull');
  const warnings: string[] = [];
  const guide = (role = {}, folder = '') => {
    const project = { name: 'site', path: join(team.project, folder), branch: 'main' };
    return withGuide({ ...team.call, role: makeRole(role) }, project, (text) => warnings.push(text));
  };
  return { ...team, guide, warnings };
}

test('instructions are found above a project that is a subfolder, once each, and never outside the repository', async () => {
  const team = makeProject(
    {
      'AGENTS.md': '\uFEFFtop-guide @AGENTS.md @../team/.env `@docs/code.md`\r\n',
      'docs/code.md': 'code-secret',
      'apps/web/CLAUDE.md': 'web-guide, and see @../../docs/a\\ b.md.',
      'docs/a b.md': 'imported-guide',
      'apps/web/[id]/CLAUDE.md': 'page-guide',
      'apps/other/CLAUDE.md': 'other-secret',
      'apps/web/.claude/settings.json': '{ // ours\n"permissions": { "deny": ["Edit(/legal/**)",] } }',
      '.agents/skills/ship/SKILL.md': skill('ship'),
      '.claude/skills/quiet/SKILL.md': skill('quiet', 'disable-model-invocation: true\n'),
    },
    { 'CLAUDE.md': 'AGENTS.md', '.claude/skills/linked': '../../.agents/skills/ship' },
  );
  const { system, prompt, guide } = await team.guide({ skills: ['absent'], mcpServers: { lost: {} } }, 'apps/web');
  expect(system).not.toContain(team.call.dir);
  expect(`${system}\n${prompt}`.match(/\w+-(guide|secret|fits)/g)).toEqual([
    'top-guide',
    'web-guide',
    'imported-guide',
    'ship-fits',
    'ship-fits',
  ]);
  expect(guide).toMatchObject({ deny: [{ name: 'Edit', pattern: './legal/**' }], parts: [{ globs: ['\\[id\\]/**'] }] });
  expect(team.warnings).toEqual([expect.stringContaining('server lost'), expect.stringContaining('skill absent')]);
});

test("a session's prompt names the project's skills and nested instructions", async () => {
  const files = { '.claude/skills/ship/SKILL.md': skill('ship'), 'api/CLAUDE.md': 'nested-guide' };
  const team = steppedTeam({ project: { files } });
  const id = await team.add();
  await team.work(id, ':');
  expect(team.readOut(`prompt-work-${id}`)).toMatch(/- api\/\*\*: .*CLAUDE\.md.*- ship: Use when: ship-fits/s);
});

describe.each(CLIS)('$runner', (cli) => {
  const look = (path: string) =>
    cli === claudeCode ? { name: 'Read', input: { file_path: path } } : cli.shell(`cat ${path}`);

  sandboxed("follows the reviewed instructions and skills, and none of the checkout's or the user's", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] };
    const team = makeProject({
      'CLAUDE.md': 'root-guide @docs/style.md',
      'docs/style.md': 'imported-guide',
      'api/CLAUDE.md': 'nested-guide',
      'api/a.sql': 'select 1',
      '.claude/rules/all.md': 'rule-guide',
      '.claude/rules/db/sql.md': '---\npaths:\n  - "**/*.sql"\n---\nsql-guide',
      '.claude/settings.json': JSON.stringify({ hooks }),
      '.claude/skills/deploy/SKILL.md': skill('deploy'),
      '.claude/skills/style/SKILL.md': skill('style'),
    });
    const planted = [
      'CLAUDE.md',
      'api/CLAUDE.md',
      'docs/style.md',
      '.claude/rules/new.md',
      '.claude/skills/deploy/SKILL.md',
    ];
    writeFiles(team.cwd, Object.fromEntries(planted.map((path) => [path, 'author-secret'])));
    writeFiles(team.top, { 'home/.claude/CLAUDE.md': 'personal-secret' });
    const script = (request) =>
      inTurn(look(join(team.cwd, 'api/a.sql')), look(/deploy-fits \((.*)\)/.exec(request.prompt)[1]))(request);
    const { requests, results } = await team.runCli(cli, script, {
      ...(await team.guide({ skills: ['style'] })),
      mode: 'review',
    });
    expect(`${requests[0].system}\n${requests[0].prompt}`.match(/\w+-(guide|body)/g)).toEqual([
      'root-guide',
      'imported-guide',
      'rule-guide',
      'style-body',
    ]);
    expect(JSON.stringify(requests[1].messages)).toMatch(/nested-guide.*sql-guide/);
    expect(results[1]).toContain('deploy-body');
    expect(JSON.stringify(requests)).not.toMatch(/\w-secret/);
    expect(existsSync(join(team.cwd, 'ran'))).toBe(false);
  });

  sandboxed("is held to the project's deny rules, and edits .npmrc, .husky and .vscode", async () => {
    const deny = [
      'Read(./secrets/**)',
      'Read(package-lock.json)',
      'Edit(/legal/**)',
      'Bash(touch denied:*)',
      'WebSearch',
    ];
    const team = makeProject({
      '.claude/settings.json': JSON.stringify({ permissions: { deny } }),
      'secrets/key': 'kept-secret',
      'package-lock.json': 'locked',
      'try.sh': 'cat secrets/key package-lock.json',
    });
    writeFiles(team.cwd, { '.claude/settings.json': '{}' });
    const dotfiles = ['.npmrc', '.husky/pre-commit', '.vscode/settings.json'];
    const writes = [...dotfiles, 'legal/new.md'].map((path) => cli.write(join(team.cwd, path)));
    const calls = [
      cli.shell('sh try.sh'),
      look(join(team.cwd, 'secrets/key')),
      cli.shell('true && touch denied'),
      ...writes,
    ];
    const script = ({ turn }) => (turn === 0 ? { calls } : { text: 'Finished.' });
    const { results, requests } = await team.runCli(cli, script, await team.guide({ tools: ['*', 'WebSearch'] }));
    expect(results.join()).toContain('locked');
    expect(results.join()).not.toContain('kept-secret');
    expect(requests[0].tools.join()).not.toMatch(/web_?search/i);
    expect([...dotfiles, 'legal/new.md', 'denied'].filter((path) => existsSync(join(team.cwd, path)))).toEqual(
      dotfiles,
    );
    expect(read(team.cwd, 'secrets/key')).toBe('kept-secret');
  });

  sandboxed(
    'changes .npmrc and .husky from its shell, and commits beside a denied file that git hides too',
    async () => {
      const team = makeProject({
        '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./.env.*)', 'Read(./secrets/**)'] } }),
        '.env.example': 'KEY=',
        'secrets/key': 'kept-secret',
      });
      writeFiles(team.cwd, { '.env.old': 'deleted-secret' });
      git(team.cwd, 'add', '.env.old');
      git(team.cwd, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Add it');
      git(team.cwd, 'rm', '.env.old');
      git(team.cwd, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Delete it');
      const commands = ['echo a=b >> .npmrc', 'mkdir .husky && cp .npmrc .husky/a', 'git add -A && git commit -m Work'];
      commands.push('git show HEAD:secrets/key | cat; git log -p | cat; git grep -h e HEAD | cat');
      const { results } = await team.runCli(cli, inTurn(...commands.map(cli.shell)), await team.guide());
      expect(results[3]).toMatch(/^(?!.*-secret).*denied to agents.*\+a=b/s);
      expect(git(team.cwd, 'show', 'HEAD:secrets/key')).toBe('kept-secret');
      expect(git(team.cwd, 'show', '--format=', '--name-status'), results.join('\n')).toBe('A\t.husky/a\nA\t.npmrc');
    },
  );

  test('lets a starter role search the web', async () => {
    const { role } = readRole(read(PACKAGE_ROOT, 'agents/sage.md'), 'sage', 'agents/sage.md');
    const { requests } = await makeTeam().runCli(cli, inTurn(), { role, sandbox: 'off' });
    expect(requests[0].tools).toContain(cli === claudeCode ? 'WebSearch' : 'web_search');
  });

  sandboxed("has its role's MCP servers, and no other of the project's", async () => {
    const remote = await serveHttp(async (request, response) => {
      if (request.method !== 'POST') return void response.writeHead(405).end();
      const { id, method, params } = await json(request);
      if (id === undefined) return void response.writeHead(202).end();
      const result = {
        initialize: {
          protocolVersion: params?.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'web', version: '0' },
        },
        'tools/list': { tools: [{ name: 'ask', inputSchema: { type: 'object', properties: {} } }] },
        'tools/call': { content: [{ type: 'text', text: `Asked with ${request.headers['x-team']}` }] },
      }[method];
      const reply = result ? { result } : { error: { code: -32601, message: method } };
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
    });
    const docs = { command: 'node', args: ['server.mjs', 'record', 'mcp'], env: { CREWTAB_TOKEN: `\${DOCS_NAME}` } };
    const team = makeProject({
      'server.mjs': read(import.meta.dirname, 'runners/fake-crewtab.mjs'),
      '.mcp.json': JSON.stringify({ mcpServers: { docs, other: { command: 'touch', args: ['ran'] } } }),
    });
    const mcpServers = { docs: {}, web: { url: `${remote.url}/mcp`, headers: { 'X-Team': `\${DOCS_NAME}` } } };
    const guide = await team.guide({ tools: ['Bash', 'mcp__docs__done'], mcpServers });
    const script = inTurn(
      ...['docs__done', 'docs__checkpoint', 'web__ask'].map((name) => ({ name: `mcp__${name}`, input: {} })),
    );
    const { results, events } = await team.runCli(cli, script, {
      ...guide,
      ownerEnv: { DOCS_NAME: 'site' },
      passEnv: ['DOCS_NAME'],
    });
    expect(read(team.cwd, 'record')).toBe('tool done as site\n');
    expect(results[2]).toContain('Asked with site');
    expect(ofType(events, 'denied')).toMatchObject([{ name: 'mcp__docs__checkpoint' }]);
    expect(existsSync(join(team.cwd, 'ran'))).toBe(false);
  });
});
