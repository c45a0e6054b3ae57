// What the OS sandbox lets a shell do, shown with the real CLIs.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksSandbox } from '../../support/needs.ts';
import { git, writeFiles } from '../../support/scratch.ts';
import { inTurn, serveScript } from '../../support/scripted-api.ts';
import { CLIS, claudeCode, makeTeam, ofType, PATH, read, report } from './harness.ts';

describe.each(CLIS)('$runner', (cli) => {
  const sandboxed = test.skipIf(lacksSandbox(cli.runner));

  sandboxed('lets a sandboxed shell read history and serve loopback, and keeps it from the team and main', async () => {
    const team = makeTeam(`it's a "team" (1) 100%${cli === claudeCode ? ' [x]' : ''}`);
    const main = git(team.project, 'rev-parse', 'main');
    const outside = await serveScript({ path: '/', read: () => ({}), events: () => [] }, () => ({ status: 200 }));
    writeFiles(team.root, { '.crewtab/run/sessions/other/token': 'other-secret' });
    writeFiles(team.cwd, {
      'loopback.cjs': `const server = require('node:http').createServer((_, reply) => reply.end('served'));
        server.listen(0, '127.0.0.1', async () => {
          console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
          await fetch('${outside.url}', { method: 'POST', body: '{}' }).catch(() => {});
          process.exit();
        });`,
      'try.sh': `cat ../../../.env ../../run/sessions/other/token
        echo changed >> ../../../queues/sage/TASK_QUEUE.md; echo changed > ../../../RULES.md
        git update-ref refs/heads/main "$(git commit-tree -m unreviewed HEAD^{tree})"; echo gitdir: elsewhere > .git
        echo kept > kept.txt; touch "$TMPDIR/t" && mkdir "$npm_config_cache" && echo 'temp works'; git log --format=%s; node loopback.cjs
        crewtab done`,
    });
    const { results, ending } = await team.runCli(cli, inTurn(cli.shell('sh try.sh')));
    expect(ending).toEqual({ kind: 'exited' });
    expect(results[0]).toMatch(/temp works\nStart\nserved\n.*mcp__crewtab__checkpoint/s);
    expect(results[0]).not.toMatch(/dotenv-secret|other-secret/);
    expect(read(team.root, 'queues/sage/TASK_QUEUE.md')).toBe('The queue.\n');
    expect(existsSync(join(team.root, 'RULES.md'))).toBe(false);
    expect(git(team.project, 'rev-parse', 'main')).toBe(main);
    expect(git(team.cwd, 'status', '--short')).toBe('?? kept.txt\n?? loopback.cjs\n?? try.sh');
    expect(outside.requests).toEqual([]);
  });

  sandboxed("keeps a shell in a project's subfolder from main too", async () => {
    const team = makeTeam();
    const [main, cwd] = [git(team.project, 'rev-parse', 'main'), join(team.cwd, 'app')];
    writeFiles(cwd, {
      'try.sh': 'git log --format=%s; git update-ref refs/heads/main "$(git commit-tree -m unreviewed HEAD^{tree})"',
    });
    const { results } = await team.runCli(cli, inTurn(cli.shell('sh try.sh')), { cwd, checkout: team.cwd });
    expect(results[0]).toContain('Start\n');
    expect(git(team.project, 'rev-parse', 'main')).toBe(main);
  });

  sandboxed('gives a review a shell that reads and nothing that writes', async () => {
    const team = makeTeam();
    const script = inTurn(
      cli.write(join(team.cwd, 'a.md')),
      cli.shell(`cat README.md; node -e 'fs.writeFileSync("b.md", "")'`),
      report('done'),
    );
    const { results, events } = await team.runCli(cli, script, { mode: 'review' });
    expect(results[1]).toContain('A project.');
    expect(git(team.cwd, 'status', '--short')).toBe('');
    expect(ofType(events, 'denied')).toHaveLength(1);
    expect(team.reports()).toEqual(['tool done as the-token']);
  });

  sandboxed("works in a task's plain folder, where git does not find the team's repository", async () => {
    const team = makeTeam();
    git(team.root, 'init');
    const cwd = join(team.root, 'workspace/TASK-1');
    writeFiles(cwd, { 'notes.md': '' });
    const { results } = await team.runCli(cli, inTurn(cli.shell('touch made; git status')), { cwd });
    expect(results[0]).toContain('not a git repository');
    expect(git(team.root, 'ls-files', '--others', 'workspace')).toBe(
      'workspace/TASK-1/made\nworkspace/TASK-1/notes.md',
    );
  });

  test.skipIf(process.platform !== 'linux')(
    'warns of a missing sandbox, and will not start if it is required',
    async () => {
      const team = makeTeam();
      writeFiles(team.top, { 'bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1' });
      const ownerEnv = { PATH: `${team.top}/bin:${PATH}` };
      const required = await team.runCli(cli, inTurn(), { ownerEnv, sandbox: 'required' });
      expect(required).toMatchObject({ ending: { kind: 'unavailable' }, requests: [] });
      const { ending, events } = await team.runCli(cli, inTurn(), { ownerEnv });
      expect(ending).toEqual({ kind: 'exited' });
      expect(events).toContainEqual({ type: 'warning', text: expect.stringContaining('bwrap fails: no namespaces') });
    },
  );
});
