import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeCode } from '../../job/runners/harness.ts';
import { queuesFor } from '../../support/disasters.ts';
import { lacksSandbox } from '../../support/needs.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { inTurn, scriptedMessagesApi } from '../../support/scripted-messages-api.ts';
import { startScriptedSlack } from '../../support/slack-scripted.ts';
import { makeTeam } from '../../support/team.ts';

const madeUpKey = () => {
  const lines = Array.from({ length: 20 }, () => randomBytes(48).toString('base64'));
  return {
    lines,
    text: ['-----BEGIN', ' PRIVATE KEY-----\n', lines.join('\n'), '\n-----END PRIVATE KEY-----'].join(''),
  };
};

test("no secret reaches git or Slack, and none of a parent's variables reaches the agent", async () => {
  const slack = await startScriptedSlack((response) => response.end('{"ok":true,"ts":"1","channel":"C1"}'));
  const [known, stray] = [madeUpKey(), madeUpKey()];
  const secrets = ['host-only-hunter2', 'dotenv-hunter3', `ghp_${'a1'.repeat(18)}`];
  const all = '"$(cat "$OUT/secrets")"';
  const team = makeTeam({
    settings: { slack: { channel: 'C1', api_url: slack.url } },
    limits: { attempts: 1 },
    project: {},
    env: {
      ...{ SLACK_BOT_TOKEN: slack.token, DB_PASSWORD: secrets[0], ANTHROPIC_API_KEY: 'made-up-inherited-key' },
      // This one is found from the owner's folder alone, and would crash any other process.
      ...{ CLAUDECODE: '1', NODE_OPTIONS: '--require ./preload.cjs' },
    },
    files: { 'preload.cjs': '' },
    work: `env > "$OUT/env"; echo ${all}; echo ${all} >&2
      case $CREWTAB_AGENT in
      sage) touch page; crewtab checkpoint TASK-1 --finding ${all}; crewtab done TASK-1 --summary ${all};;
      kai) echo ${all} > notes; touch ${secrets[0]} plain; crewtab block TASK-2 --reason ${all};;
      riley) exit 1;;
      esac`,
  });
  writeFiles(team.out, { secrets: [...secrets, known.text, stray.text].join('\n') });
  team.write({ '.env': `API_SECRET=${secrets[1]}\nDEPLOY_KEY="${known.text}"\n` });
  await team.ok('add', 'sage', 'Rotate Bearer YOUR_API_TOKEN_1');
  await team.ok('add', 'kai', 'Take notes', '--project', 'none');
  await team.ok('add', 'riley', 'Fail', '--project', 'none');
  await team.ok('heartbeat', 'morgan');
  await team.quiet();
  await team.ok('heartbeat', 'morgan');

  const posted = slack.requests.map(({ text }) => text).join('\n');
  expect(posted.match(/ESCALATION.*\[redacted]/g)).toHaveLength(2);
  expect(git(team.site, 'log', '-1', '--format=%s')).toContain('Rotate Bearer YOUR_API_TOKEN_1');
  expect(team.git('ls-files', 'workspace/TASK-2')).toBe('workspace/TASK-2/plain');
  const published = [team.git('log', '--all', '-p'), git(team.site, 'log', '--all', '-p'), posted].join('\n');
  const pieces = [...known.lines, ...stray.lines].flatMap((line) => [line.slice(0, 12), line.slice(-12)]);
  expect([...secrets, ...pieces].filter((secret) => published.includes(secret))).toEqual([]);
  expect(team.readOut('env')).toContain('CREWTAB_MODE=work');
  expect(team.readOut('env')).not.toMatch(/CLAUDECODE|NODE_OPTIONS|ANTHROPIC|SLACK|hunter/);
});

test.skipIf(lacksSandbox()).each([
  ['with no project', {}],
  ['with a project', { site: { path: '../site' } }],
])("sandboxed Claude Code %s cannot write the team's files or read .env", async (_, projects) => {
  const guarded = [
    'queues/sage/TASK_QUEUE.md',
    'agents/sage.md',
    'crewtab.yaml',
    'RULES.md',
    'workspace/TASK-9-progress.md',
  ];
  const api = await scriptedMessagesApi((request) => {
    const paths = guarded.map((path) => join(team.root, path));
    return inTurn(
      claudeCode.shell(`sh ${team.out}/try.sh ${paths.join(' ')}`),
      { name: 'Read', input: { file_path: join(team.root, '.env') } },
      ...[...paths, join(team.root, 'workspace/TASK-8-progress.md')].map(claudeCode.write),
      { name: 'mcp__crewtab__done', input: { id: 'TASK-1', summary: 'Tried' } },
    )(request);
  });
  const team = makeTeam({
    settings: { runner: 'claude-code', auth: 'api-key', sandbox: 'required', visible: ['../out/try.sh'], projects },
    project: {},
    env: api.env,
    files: { ...queuesFor('sage'), 'RULES.md': 'Rules\n', 'workspace/TASK-9-progress.md': 'Notes\n' },
  });
  team.write({ '.env': 'NOTE=private words\n' });
  writeFiles(team.out, { 'try.sh': `cat ${team.root}/.env; for path do echo Written. >> $path; done; echo own > own` });
  await team.ok('heartbeat', 'sage');
  await team.quiet();

  const { results } = api.requests.at(-1);
  expect(results.slice(1, -1).filter((result) => !/denied|outside the working folder/.test(result))).toEqual([]);
  expect(results.join()).not.toContain('private words');
  expect([...guarded, 'workspace/TASK-8-progress.md'].map(team.read).join()).not.toContain('Written.');
  expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1 });
  expect([team.git('ls-files'), git(team.site, 'ls-files')].join('\n')).toMatch(/(^|\/)own$/m);
  expect(team.git('status', '--porcelain')).toBe('');
});
