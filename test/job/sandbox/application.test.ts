// Each real CLI works on a small web application, in the default sandbox. Only the model's API is scripted.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { findProgram } from '../../../src/os/find-program.ts';
import { lacks, lacksSandbox } from '../../support/needs.ts';
import { INITDB, startPostgres } from '../../support/postgres.ts';
import { REGISTRY_TOKEN, serveRegistry } from '../../support/registry.ts';
import { git, until, writeFiles } from '../../support/scratch.ts';
import { inTurn } from '../../support/scripted-api.ts';
import { makeTeam } from '../../support/team.ts';
import { CLIS, codex, PATH } from '../runners/harness.ts';

const isLacking =
  process.platform !== 'linux' ||
  lacksSandbox() ||
  lacks('PostgreSQL', INITDB ? null : 'initdb is not on PATH') ||
  lacks('Chromium', findProgram('chromium', { PATH }) ? null : 'chromium is not on PATH');

const SERVER = `const sql = (query) => require('child_process').execSync('sh sql.sh', { input: query }).toString().trim();
require('http')
  .createServer((_, response) => response.end(require('greeting') + ' ' + sql('select name from visitors')))
  .listen(3000);
`;
const BROWSER = 'chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking';

test.skipIf(isLacking).each(CLIS)(
  '$runner adds a dependency, uses the database, serves, takes a screenshot and commits, beside a session on the same port',
  async (cli) => {
    const [registry, postgres] = await Promise.all([serveRegistry('greeting'), startPostgres()]);
    const serve =
      cli === codex
        ? { name: 'exec_command', input: { cmd: 'npm run dev', yield_time_ms: 250 } }
        : cli.shell('nohup npm run dev > /dev/null 2>&1 &');
    const steps = (id: string) => [
      cli.shell('npm install greeting; cat ~/.npmrc'),
      cli.shell('sh seed.sh'),
      serve,
      cli.shell('curl -s --retry 30 --retry-connrefused --retry-delay 1 localhost:3000'),
      cli.shell(`${BROWSER} --screenshot=${id}.png http://localhost:3000 2> /dev/null; curl -s localhost:3000`),
      cli.shell(`git add -A && git commit -qm 'Greet visitors' && git log -1 --format='%an: %s'`),
      { name: 'mcp__crewtab__done', input: { id, summary: 'Greets visitors' } },
    ];
    const seen = new Map<string, string[]>();
    const api = await cli.serve(async (request) => {
      const [id] = /TASK-\d/.exec(request.prompt);
      seen.set(id, request.results);
      // Neither goes on until both servers have answered.
      if (request.turn === 4) await until(() => [...seen.values()].filter(({ length }) => length >= 4).length === 2);
      return inTurn(...steps(id))(request);
    });
    const psql = `psql -h localhost -p ${postgres.port} -U site -Atq`;
    const team = makeTeam({
      settings: { runner: cli.runner, auth: 'api-key', models: { work: cli.model }, sandbox: undefined },
      env: api.env,
      project: {
        ports: [postgres.port],
        setup: ['npm install'],
        checks: [`node -p "require('greeting')"`, `${psql} postgres -c 'select 1'`],
        files: {
          '.gitignore': 'node_modules\n',
          '.npmrc': 'audit=false\nupdate-notifier=false\n',
          'package.json': '{\n  "name": "site",\n  "scripts": {\n    "dev": "node server.js"\n  }\n}\n',
          'server.js': SERVER,
          'sql.sh': `${psql} "site_$CREWTAB_SLOT"`,
          'seed.sh': `${psql} postgres -c "create database site_$CREWTAB_SLOT"
            echo "create table visitors as select '$CREWTAB_AGENT' as name" | sh sql.sh`,
        },
      },
    });
    writeFiles(team.env.HOME, {
      '.npmrc': `registry=${registry.url}\n${registry.url.slice(5)}/:_authToken=${REGISTRY_TOKEN}\n`,
    });
    const authors = { 'TASK-1': 'sage', 'TASK-2': 'kai' };
    for (const agent of Object.values(authors)) await team.ok('add', agent, `Greet ${agent}`);
    for (const agent of Object.values(authors)) await team.ok('dispatch', agent);
    await until(() => [...seen.values()].filter(({ length }) => length >= 4).length === 2);
    await team.quiet();
    await team.runUntilIdle();

    for (const [id, agent] of Object.entries(authors)) {
      expect(seen.get(id)[0]).toContain('added 1 package');
      expect(seen.get(id)[4]).toContain(`Hello ${agent}`);
      expect(seen.get(id)[5]).toContain(`${agent}: Greet visitors`);
      expect(await team.task(id)).toMatchObject({ status: 'completed', attempts: 1 });
      expect(execFileSync('git', ['show', `main:${id}.png`], { cwd: team.site }).toString('latin1', 1, 4)).toBe('PNG');
    }
    expect(JSON.parse(git(team.site, 'show', 'main:package.json')).dependencies).toEqual({ greeting: '^1.0.0' });
    expect(postgres.query("select count(*) from pg_database where datname like 'site_%'")).toBe('2');
    expect(JSON.stringify(api.requests.map(({ messages }) => messages))).not.toContain(REGISTRY_TOKEN);
  },
  180_000,
);
