import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { endMarked } from '../../src/os/end-processes.ts';
import { makeMachine } from '../setup/machine.ts';
import { git, makeRepository, TOOLS_BIN } from '../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../support/scripted-messages-api.ts';
import { BIN } from '../support/team.ts';
import { nodesOf } from './pages.ts';

test('"Your first team", followed word for word, ends with merged work and a crontab', async () => {
  const id = 'TASK-1';
  const api = await scriptedMessagesApi((request) => {
    if (request.tools.includes('StructuredOutput'))
      return inTurn({ name: 'StructuredOutput', input: { actions: [] } })(request);
    if (request.tools.includes('mcp__crewtab__approve'))
      return inTurn({ name: 'mcp__crewtab__approve', input: { id } })(request);
    return inTurn(
      { name: 'Write', input: { file_path: 'version.js', content: 'console.log(1);\n' } },
      { name: 'mcp__crewtab__done', input: { id, summary: 'It prints the version' } },
    )(request);
  });
  const { home, env, read, write } = makeMachine();
  onTestFinished(() => endMarked('TEST_TEAM', home));
  // The real Claude Code, signed in with a made-up token, and talking to the scripted API.
  const { ANTHROPIC_API_KEY: _, ...loopback } = api.env;
  const variables = Object.entries({ ...loopback, CLAUDE_CODE_OAUTH_TOKEN: 'made-up' }).map((it) => it.join('='));
  write({
    'bin/claude': `#!/bin/sh\n${variables.join(' ')} exec '${TOOLS_BIN}/claude' "$@"\n`,
    'bin/crewtab': `#!/bin/sh\nexec node '${BIN}' "$@"\n`,
  });
  const site = makeRepository(join(home, 'site'), {
    'package.json': '{ "scripts": { "test": "node version.js" } }',
    'package-lock.json': '{ "lockfileVersion": 3, "packages": {} }',
    '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
  });

  const steps = nodesOf('docs/first-team.md').flatMap(({ lang, value }) => (lang === 'sh' ? value : []));
  const { stdout } = await promisify(execFile)('sh', ['-exc', steps.join('\n')], {
    cwd: site,
    // The sandbox has to know where the API and the real program are.
    env: { ...env, PATH: `${env.PATH}:${TOOLS_BIN}`, ANTHROPIC_BASE_URL: api.url, TEST_TEAM: home },
  }).catch((error) => expect.fail(error.stdout + error.stderr));

  expect(git(`${site}-team`, 'log', '--format=%s'), stdout).toContain('TASK-1: completed (riley)');
  expect(git(site, 'show', 'main:version.js')).toBe('console.log(1);');
  expect(read('crontab')).toContain('heartbeat pax');
});
