// A project's setup and checks, a review and a `command` agent in the sandbox. Every server is the test's own.
import { spawnSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openRepository } from '../../../src/forge/project.ts';
import { execute } from '../../../src/job/execute.ts';
import { proveSandbox } from '../../../src/job/sandbox/proof.ts';
import { findRegistries, tokenFor } from '../../../src/job/sandbox/registries.ts';
import { lacks, lacksSandbox } from '../../support/needs.ts';
import { ownersProxy, serveHttp } from '../../support/network.ts';
import { REGISTRY_TOKEN, serveRegistry } from '../../support/registry.ts';
import { git, makeRepository, scratch, writeFiles } from '../../support/scratch.ts';
import { makeTeam } from '../../support/team.ts';
import { PATH } from '../runners/harness.ts';

const sandboxed = test.skipIf(process.platform !== 'linux' || lacksSandbox());

function machineWith(files: Record<string, string>, settings = {}, env = {}) {
  const top = scratch();
  const [root, home] = [join(top, 'team'), join(top, 'home')];
  writeFiles(top, { 'team/.env': 'team-secret', 'home/diary': 'home-secret' });
  const path = makeRepository(join(top, 'site'), { 'a.txt': '', ...files });
  const project = {
    name: 'site',
    path,
    branch: 'main',
    setup: [],
    copy: [],
    ports: [],
    network: [],
    ...settings,
  };
  const machine = {
    ...{ root, ownerEnv: { PATH, HOME: home, ...env }, visible: [], hidden: [root], locks: join(root, 'locks') },
    checkoutFolder: (_, name) => join(root, 'checkouts', name),
  };
  const supervisor = { signal: new AbortController().signal, onEvent() {} };
  const check = (commands: string[], changes = {}) => {
    const job = {
      mode: 'checks',
      task: 'TASK-1',
      project,
      commit: 'main',
      setup: [],
      hooks: null,
      commands,
      passEnv: [],
      timeoutMs: 60_000,
    };
    return execute(
      { ...job, author: { sandbox: 'required' }, ...changes },
      { machine: { ...machine, dir: scratch() }, supervisor },
    );
  };
  return { top, root, home, path, project, machine, check };
}

sandboxed(
  "the checks install from a private registry, behind the owner's proxy and CA, and never have its token",
  async () => {
    const registry = await serveRegistry('@acme/greeting', 'https://packages.test');
    const proxy = await ownersProxy({ 'packages.test': registry.url });
    const npmrc = `registry=https://packages.test\n//packages.test/:_authToken=\${NPM_TOKEN}\naudit=false\nupdate-notifier=false\n`;
    const { check } = machineWith(
      { 'package.json': '{}', '.npmrc': npmrc },
      {},
      { ...proxy.env, NPM_TOKEN: REGISTRY_TOKEN },
    );
    const { ok, output } = await check([
      'npm install @acme/greeting && cat package-lock.json ~/.npmrc && env',
      'curl -sk -X PUT -o /dev/null -w "publishing: %{http_code}" https://packages.test/@acme/greeting',
    ]);
    expect({ ok, output }).toMatchObject({ ok: true, output: expect.stringContaining('publishing: 401') });
    expect(output).toContain('"resolved": "https://packages.test/@acme/greeting/-/');
    expect(output).not.toMatch(/made-up|proxy-secret/);
  },
);

test("the registries are those of the project's branch and the owner's tools, and not of unreviewed work", async () => {
  const { home, path, project, machine } = machineWith({
    'package.json': '{}',
    '.npmrc': '\uFEFF; Ours\r\n@acme:registry = https://acme.test/npm/\r\n',
    'web/package-lock.json':
      '{ "resolved": "https://files.test/a.tgz",\n"funding": { "url": "https://sponsors.test" } }',
  });
  writeFiles(home, { '.npmrc': 'registry=https://mirror.test\n//acme.test/npm/:_authToken="made-up"\n' });
  git(path, 'switch', '-c', 'unreviewed');
  writeFiles(path, { '.npmrc': 'registry=https://unreviewed.test\n' });
  git(path, 'commit', '-am', 'Move the registry');
  const found = await findRegistries(await openRepository(project), machine.ownerEnv);
  const headers = found.npmrc.some((line) => line.startsWith('nodedir='))
    ? []
    : [new URL(process.release.headersUrl).origin];
  expect(found.urls.sort()).toEqual(
    ['https://acme.test', 'https://files.test', 'https://mirror.test', ...headers].sort(),
  );
  const tokens = [
    'https://acme.test/npm/a',
    'https://acme.test/npm-other/a',
    'https://mirror.test/npm/a',
    'http://acme.test/npm/a',
  ];
  expect(tokens.map((url) => tokenFor(found, new URL(url)))).toEqual(['Bearer made-up', null, null, null]);
});

sandboxed(
  'the checks reach the hosts and ports that the project names, and a failure names what was refused',
  async () => {
    const [named, other] = await Promise.all(
      ['named', 'other'].map((text) => serveHttp((_, reply) => reply.end(`${text} port\n`))),
    );
    const proxy = await ownersProxy({ 'api.site.test': named.url });
    const { check } = machineWith({}, { network: ['*.site.test', 'plain.test'], ports: [named.port] }, proxy.env);
    const urls = [named.url, other.url, 'https://api.site.test', 'http://plain.test/a', 'https://notsite.test'];
    const { ok, output } = await check([urls.map((url) => `curl -sS ${url}`).join('; ')]);
    expect(ok).toBe(false);
    expect([named.requests.length, other.requests.length]).toEqual([2, 0]);
    expect(proxy.asked).toEqual(['api.site.test:443', 'http://plain.test/a']);
    expect(output).toMatch(/refused notsite\.test\. .* network/);
    expect(output).toContain(`port ${other.port} is a service of the machine`);
  },
);

const TOOLS = {
  PATH: `${PATH}:${process.env.PATH}`,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
};
function sandboxedWith(...[program, ...args]: string[]) {
  const isMissing = lacks(program, spawnSync(program, args, { env: TOOLS }).status === 0 ? null : 'it does not run');
  return test.skipIf(isMissing || process.platform !== 'linux' || lacksSandbox());
}

/** An index and its hosts of files, which all answer from `pages` by host and path. A URL there is a redirect. */
async function serveIndex(pages: Record<string, string>) {
  const { url, requests } = await serveHttp(({ url, headers }, reply) => {
    const page = pages[headers.host + url];
    if (page?.startsWith('https:')) reply.writeHead(302, { location: page }).end();
    else reply.writeHead(page === undefined ? 404 : 200, { 'content-type': 'text/html' }).end(page);
  });
  const proxy = await ownersProxy({ 'index.test': url, 'files.test': url, 'store.test': url, 'other.test': url });
  return { env: { ...TOOLS, ...proxy.env }, asked: () => requests.map(({ headers, url }) => headers.host + url) };
}

sandboxedWith(
  'python3',
  '-m',
  'pip',
  '--version',
)("the checks reach where pip's index keeps its files", async () => {
  const { env, asked } = await serveIndex({
    'index.test/simple/pip/': '<a href="https://other.test/">Us</a> <a href="https://files.test/pip.whl#sha256=0">',
    'files.test/pip.whl': 'https://store.test/1',
    'files.test/greeting.whl': 'https://store.test/2',
    'store.test/2': 'The wheel',
  });
  const { home, check } = machineWith({ 'requirements.txt': '' }, {}, env);
  writeFiles(home, { '.config/pip/pip.conf': '[global]\nindex-url = https://index.test/simple\n' });
  const { output } = await check(['curl -sSL https://files.test/greeting.whl; curl -sS https://other.test']);
  expect(output).toMatch(/The wheel.*refused other\.test/s);
  expect(asked()).not.toContain('other.test/');
});

sandboxedWith('cargo', '--version')("Cargo asks the owner's index, and downloads from where that points", async () => {
  const entry = { name: 'greeting', vers: '1.0.0', deps: [], cksum: '0'.repeat(64), features: {} };
  const { env, asked } = await serveIndex({
    'index.test/config.json': '{"dl": "https://files.test/crates"}',
    'index.test/gr/ee/greeting': JSON.stringify(entry),
  });
  const manifest = '[package]\nname="a"\nversion="0.0.0"\n[lib]\npath="a.txt"\n[dependencies]\ngreeting="1"\n';
  const { home, check } = machineWith({ 'Cargo.toml': manifest }, {}, env);
  const settings = '[source.crates-io]\nreplace-with="ours"\n[source.ours]\nregistry="sparse+https://index.test/"\n';
  writeFiles(home, { '.cargo/config.toml': settings });
  const { output } = await check(['CARGO_HTTP_CAINFO=$SSL_CERT_FILE cargo fetch']);
  expect(asked(), output).toContain('files.test/crates/greeting/1.0.0/download');
});

sandboxedWith('mvn', '--version')(
  "Maven asks the owner's repository, and keeps its cache in the job's home",
  async () => {
    const proxy = await ownersProxy({});
    const { home, check, machine } = machineWith({ 'api/pom.xml': '' }, {}, { ...TOOLS, ...proxy.env });
    Object.assign(machine.ownerEnv, { MAVEN_OPTS: `-Duser.home=${home}` });
    const mirror = '<mirror><id>ours</id><mirrorOf>central</mirrorOf><url>http://index.test/maven</url></mirror>';
    writeFiles(home, { '.m2/settings.xml': `<settings><mirrors>${mirror}</mirrors></settings>` });
    const { output } = await check(['mvn -q -B acme:greeting:1:greet > /dev/null; ls ~/.m2/repository']);
    expect(proxy.asked, output).toContain('http://index.test/maven/acme/greeting/1/greeting-1.pom');
    expect(output).toMatch(/^acme$/m);
  },
);

sandboxed("the checks find the owner's test browsers, and reach their own server at 0.0.0.0", async () => {
  const { home, check } = machineWith({
    'serve.js': `require('http').createServer((_, reply) => reply.end('served')).listen(8080, () =>
      require('child_process').exec('curl -s http://0.0.0.0:8080', (_, said) => (console.log(said), process.exit())))`,
  });
  writeFiles(join(home, '.cache'), {
    'ms-playwright/chromium-1/INSTALLATION_COMPLETE': 'playwright\n',
    'ms-playwright/mcp-chrome/Cookies': 'cookie-secret',
    'puppeteer/chrome/linux-1/chrome': 'puppeteer\n',
  });
  const { output } = await check([
    `cd ~/.cache; cat ms-playwright/*/* puppeteer/*/*/*; touch ms-playwright/lock && echo locked`,
    `cat ${home}/.cache/ms-playwright/mcp-chrome/Cookies; touch ~/.cache/ms-playwright/chromium-1/planted; node serve.js`,
  ]);
  expect(output).toMatch(/^playwright\npuppeteer\nlocked$.*^served$/ms);
  expect(output).not.toContain('-secret');
  expect(existsSync(join(home, '.cache/ms-playwright/chromium-1/planted'))).toBe(false);
});

sandboxed('a refused write is not blamed on visible, which would not allow it', async () => {
  const { home, machine, check } = machineWith({});
  writeFiles(home, { 'sdk/version': '' });
  Object.assign(machine, { visible: [join(home, 'sdk')] });
  const { output } = await check([
    `touch ${home}/planted; node -e "fs.mkdirSync('${home}/sdk/planted/a', { recursive: true })"`,
  ]);
  expect(output).toContain(`refused a write to ${home}/planted.`);
  expect(output).toContain(`refused a write to ${home}/sdk/planted`);
  expect(output).not.toContain('visible');
});

sandboxed('"*" opens no port of the machine, by any name', async () => {
  const { port, requests } = await serveHttp((_, reply) => reply.end());
  const asked = ['localhost', '127.1', '[::ffff:127.0.0.1]'].flatMap((host) =>
    ['', '--proxytunnel'].map((how) => `curl -s ${how} --noproxy '' 'http://${host}:${port}'; echo tried`),
  );
  expect((await machineWith({}, { network: ['*'] }).check(asked)).output.match(/^tried$/gm)).toHaveLength(6);
  expect(requests).toEqual([]);
});

sandboxed("the checks see the owner's toolchains and what is visible, and keep no cache for the next", async () => {
  const { top, root, home, path, machine, check } = machineWith({});
  writeFiles(home, {
    '.local/lib/node_modules/tool/cli.sh': '#!/bin/sh\necho tool ran',
    '.local/bin/.keep': '',
    '.local/share/keyrings/login': 'keyring-secret',
    'sdk/version': 'sdk is visible\n',
  });
  symlinkSync('../lib/node_modules/tool/cli.sh', join(home, '.local/bin/tool'));
  writeFiles(path, { '.env': 'project-secret' });
  Object.assign(machine, {
    visible: [join(home, 'sdk')],
    ownerEnv: { HOME: home, PATH: `${home}/.local/bin:${PATH}` },
  });
  const kept = [`${home}/diary`, `${home}/.local/share/keyrings/login`, `${root}/.env`, `${path}/.env`];
  const { output } = await check([
    `tool; cat ${home}/sdk/version ${kept.join(' ')}; touch ${home}/sdk/planted ${top}/planted; git log --format=%s`,
    'mkdir ~/.npm && echo cached',
  ]);
  expect(output).toMatch(/^tool ran\nsdk is visible$.*^Start$.*^cached$/ms);
  expect(output).not.toContain('-secret');
  expect([`${home}/sdk/planted`, `${top}/planted`, `${home}/.npm`].filter(existsSync)).toEqual([]);
  expect((await check(['test ! -e ~/.npm'], { task: 'TASK-2' })).ok).toBe(true);
});

sandboxed("git reads a submodule's history in the sandbox, and not the owner's git config", async () => {
  const { top, path, check } = machineWith({});
  const library = makeRepository(join(top, 'library'), { 'lib.txt': 'From the library\n' });
  git(path, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'vendor');
  git(path, 'commit', '-m', 'Add the library');
  const { output } = await check([`git status --short && git -C vendor show HEAD:lib.txt; find ${path} -name config`]);
  expect(output.split('\n').slice(1)).toEqual(['From the library']);
});

test.each([
  ['run one at a time in a project with ports', {}, ['begin', 'end', 'begin', 'end']],
  ['run side by side if it says so', { parallel_checks: true }, ['begin', 'begin', 'end', 'end']],
])('checks %s, each with its own slot and port', async (_, settings, order) => {
  const held = [];
  const service = await serveHttp(({ url }, reply) => {
    if (url.startsWith('/begin') && settings.parallel_checks && held.push(reply) < 2) return;
    for (const each of new Set([...held.splice(0), reply])) each.end();
  });
  const { check } = machineWith({}, { ports: [service.port], ...settings });
  const commands = [`curl ${service.url}/begin/$CREWTAB_SLOT/$PORT; sleep 0.3; curl ${service.url}/end`];
  await Promise.all(['TASK-1', 'TASK-2'].map((task) => check(commands, { task, author: { sandbox: 'off' } })));
  const parts = service.requests.map(({ url }) => url.split('/').slice(1));
  const begun = parts.filter(([step]) => step === 'begin');
  expect(parts.map(([step]) => step)).toEqual(order);
  expect(begun.map(([, slot]) => slot).sort()).toEqual(['1', '2']);
  expect(new Set(begun.map(([, , port]) => Number(port)).filter(Boolean)).size).toBe(2);
});

sandboxed(
  "a command agent reports from inside, its checks get .env's named variable, and its reviewer can run it",
  async () => {
    const team = makeTeam({
      settings: {
        sandbox: undefined,
        runner: { command: ['./agent.sh'] },
        review: { reviewer: 'riley' },
        env: ['SEED'],
      },
      project: { setup: ['echo set up > ~/state'], checks: ['test "$SEED" = 7 && test -z "$UNNAMED"'] },
      files: {
        'agent.sh': `#!/bin/sh
        case $CREWTAB_MODE in
        triage) echo '{"actions":[]}' ;;
        work) echo 'cat ~/state > report' > run.sh; crewtab done $CREWTAB_TASK --summary "$(crewtab approve $CREWTAB_TASK 2>&1)" ;;
        review) sh run.sh && crewtab comment $CREWTAB_TASK "$(cat report)" && crewtab approve $CREWTAB_TASK ;;
        esac`,
      },
    });
    team.write({ '.env': 'SEED=7\nUNNAMED=kept\n' });
    await team.ok('add', 'sage', 'Report the state');
    await team.runUntilIdle();
    expect(await team.task('TASK-1')).toMatchObject({
      status: 'completed',
      summary: expect.stringContaining('You may not use approve'),
      comments: [{ by: 'riley', text: 'set up' }],
    });
    expect(git(team.site, 'ls-tree', '--name-only', 'main')).toBe('README.md\nrun.sh');
  },
);

test.skipIf(process.platform !== 'linux').each([[[]], [['true']]])(
  'with no working sandbox and setup %j, no agent starts, the owner is told, and a role may do without',
  async (setup) => {
    const bin = scratch();
    writeFiles(bin, { bwrap: '#!/bin/sh\necho no namespaces >&2; exit 1' });
    const options = { settings: { sandbox: undefined }, project: { setup }, env: { PATH: `${bin}:${PATH}` } };
    const [team, free] = [makeTeam(options), makeTeam({ ...options, roles: { sage: { sandbox: 'off' } } })];
    for (const each of [team, free]) {
      await each.ok('add', 'sage', 'Write it');
      await each.ok('heartbeat', 'sage');
      await each.quiet();
    }
    expect(team.calls()).toEqual([]);
    expect(await team.task('TASK-1')).toMatchObject({ attempts: 0 });
    expect(JSON.stringify(await team.json('status'))).toMatch(/no namespaces.*Install bubblewrap/);
    expect(await free.task('TASK-1')).toMatchObject({ status: 'completed' });
  },
);

sandboxed("doctor's proof passes here, and fails for a bwrap that confines nothing", async () => {
  const bin = scratch();
  writeFiles(bin, { bwrap: '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"' });
  expect(await proveSandbox({ PATH, HOME: scratch() })).toBeNull();
  expect(await proveSandbox({ PATH: `${bin}:${PATH}`, HOME: scratch() })).toBe(
    'a job read a file that is kept from it',
  );
});
