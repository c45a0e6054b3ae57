import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../../src/job/sandbox/sockets.ts';
import { findProgram } from '../../../src/os/find-program.ts';
import { processReader } from '../../../src/os/read-processes.ts';
import { lacks } from '../../support/needs.ts';
import { git, makeRepository, scratch, until, writeFiles } from '../../support/scratch.ts';
import { DILIGENT, makeTeam } from '../../support/team.ts';
import { lacksRedis, startRedis, startWorker } from '../../support/workers.ts';

const QUEUE = { 'queues/sage/TASK_QUEUE.md': '## TASK-1: Write it\n' };
const lacksProgram = (name) => lacks(name, findProgram(name, process.env) ? null : `there is no ${name} on PATH`);
/** It prints, so that it never stalls. */
const hold = (name) => `echo $$ > "$OUT/pid"; while [ ! -e "$OUT/${name}" ]; do echo .; sleep 0.3; done`;

async function remoteTeam({ settings = {}, project = {}, ...options } = {}) {
  const redis = await startRedis();
  const team = makeTeam({
    files: QUEUE,
    ...options,
    settings: { env: ['WHERE'], ...settings },
    project: project && { runs_on: 'big', ...project },
    env: redis.env,
  });
  team.write({ '.env': `CREWTAB_REDIS_URL=${redis.env.CREWTAB_REDIS_URL}\n` });
  const work = async () => {
    await team.ok('dispatch', 'sage');
    await team.quiet();
  };
  return { team, redis, work };
}

describe.skipIf(lacksRedis())('a job on a worker', { timeout: 120_000 }, () => {
  test.skipIf(lacksProgram('git-lfs'))('gets submodules, LFS files and tags, and later only what is new', async () => {
    const { team, redis, work } = await remoteTeam({
      settings: { review: { reviewer: 'riley' } },
      project: { checks: ['test "$WHERE" = one && grep -q Large new.bin'] },
      work: `cat lib/lib.txt old.bin > "$CREWTAB_TASK.js"; git describe --tags >> "$CREWTAB_TASK.js"
        echo "Large $CREWTAB_TASK" > new.bin; crewtab done "$CREWTAB_TASK" --summary Done`,
      review: 'grep -q Large new.bin && test "$WHERE" = one && crewtab approve "$CREWTAB_TASK"',
    });
    const lib = makeRepository(join(scratch(), 'lib'), { 'lib.txt': 'Library\n' });
    git(team.site, '-c', 'protocol.file.allow=always', 'submodule', 'add', lib, 'lib');
    git(team.site, 'lfs', 'install', '--local', '--skip-repo');
    git(team.site, 'lfs', 'track', '*.bin');
    writeFiles(team.site, { 'old.bin': 'Picture\n', 'bulk.txt': randomBytes(1_500_000).toString('base64') });
    for (const args of ['add -A', 'commit -m More', 'tag v1']) git(team.site, ...args.split(' '));
    const worker = await startWorker(team, 'one');
    const carried = () => Number(/total_net_input_bytes:(\d+)/.exec(redis.ask('info', 'stats'))[1]);

    await work();
    const first = carried();
    await team.ok('add', 'sage', 'Again');
    await work();

    expect(git(team.site, 'show', 'main:TASK-1.js')).toBe('Library\nPicture\nv1');
    expect(await team.task('TASK-2')).toMatchObject({ status: 'completed', approvedBy: 'riley' });
    expect(git(team.site, 'show', 'main:new.bin')).toContain('git-lfs');
    expect(readFileSync(join(team.site, 'new.bin'), 'utf8')).toBe('Large TASK-2\n');
    expect(first).toBeGreaterThan(1_500_000);
    expect(carried() - first).toBeLessThan(750_000);
    await until(() => readdirSync(join(worker.dir, 'jobs')).length === 0);
  });

  test('works in a subfolder of a shallow clone, with a submodule in a submodule', async () => {
    const { team, work } = await remoteTeam({
      project: { path: '../clone/app', checks: ['test -f seen.txt'] },
      work: `cat ../lib/inner/inner.txt > seen.txt; git log --format=%s >> seen.txt; ${DILIGENT}`,
    });
    const local = (dir, ...args) => git(dir, '-c', 'protocol.file.allow=always', ...args);
    const [inner, lib] = ['inner', 'lib'].map((name) =>
      makeRepository(join(team.out, name), { [`${name}.txt`]: `${name}\n` }),
    );
    writeFiles(team.site, { 'app/README.md': 'An app\n' });
    for (const [outer, added] of [
      [lib, inner],
      [team.site, lib],
    ]) {
      local(outer, 'submodule', 'add', added);
      for (const args of ['add -A', 'commit -m Latest']) git(outer, ...args.split(' '));
    }
    local(team.root, 'clone', '--depth=1', '--recurse-submodules', `file://${team.site}`, '../clone');
    await startWorker(team, 'one');
    await work();
    expect(git(join(team.root, '../clone'), 'show', 'main:app/seen.txt')).toBe('inner\nLatest');
  });

  test('adds a submodule, which a reviewer on another worker has too', async () => {
    const { team, work } = await remoteTeam({
      settings: { review: { reviewer: 'riley' } },
      roles: { riley: { runs_on: 'small' } },
      work: `git -c protocol.file.allow=always submodule add "$OUT/lib" lib; rm -rf "$OUT/lib"; ${DILIGENT}`,
      review: 'echo "$WHERE" | cat - lib/lib.txt > "$OUT/seen"; crewtab approve TASK-1',
    });
    makeRepository(join(team.out, 'lib'), { 'lib.txt': 'Library\n' });
    await Promise.all([startWorker(team, 'one'), startWorker(team, 'two', { label: 'small' })]);
    await work();
    expect(team.readOut('seen')).toBe('two\nLibrary\n');
  });

  test.each(['SIGKILL', 'SIGSTOP'])('ends after a %s, and resumes elsewhere from its checkpoint', async (signal) => {
    const { team } = await remoteTeam({
      limits: { stall_time: '10s' },
      work: `if [ "$WHERE" = one ]; then
          echo early > early.txt; crewtab checkpoint TASK-1 --done "The early part"; echo late > late.txt; ${hold('never')}
        fi
        kill -0 "$(cat "$OUT/pid")" && touch overlap.txt
        ${DILIGENT}`,
    });
    const one = await startWorker(team, 'one');
    await team.ok('dispatch', 'sage');
    const pid = Number(await until(() => team.readOut('pid')));
    await startWorker(team, 'two');
    one.child.kill(signal);
    await until(() => processReader.identityOf(pid) === null, 'the agent ends');
    await team.quiet();

    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1, strikes: 0 });
    expect(git(team.site, 'ls-files')).toBe('README.md\nTASK-1.txt\nearly.txt');
    expect(team.readOut('prompt-work-TASK-1')).toContain('The early part');
    expect(team.calls()).toHaveLength(2);
  });

  test('is stopped with its work saved, and is finished by a worker that is told to end', async () => {
    const { team } = await remoteTeam({
      work: `echo "$WHERE" >> where.txt; ${hold('go')}; ${DILIGENT}`,
    });
    const worker = await startWorker(team, 'one');
    await team.ok('dispatch', 'sage');
    const first = await until(() => team.readOut('pid'));
    await team.ok('stop', 'TASK-1');
    expect(processReader.identityOf(Number(first))).toBeNull();
    expect(git(team.site, 'show', 'crewtab/TASK-1:where.txt')).toBe('one');

    await team.ok('unblock', 'TASK-1');
    await team.run('dispatch', 'sage');
    await until(() => ![first, ''].includes(team.readOut('pid')));
    worker.child.kill('SIGTERM');
    await until(() => worker.printed().includes('Finishing'));
    team.release('go');
    expect(await worker.exited).toEqual([0, null]);
    await team.quiet();
    expect(git(team.site, 'show', 'main:where.txt')).toBe('one\none');
  });

  test("cannot submit a secret of the worker's, or only ignored files, and may submit no change", async () => {
    const { team, work } = await remoteTeam({
      settings: { env: ['NPM_TOKEN'] },
      project: { files: { '.gitignore': 'dist\n' } },
      work: `submit() { crewtab done TASK-1 --summary Done 2>> "$OUT/refusals"; }
        echo "$NPM_TOKEN" > leak.txt; submit; rm leak.txt; touch dist; submit; rm dist; submit`,
    });
    await startWorker(team, 'one', { env: { NPM_TOKEN: 'k3Jx9-made-up-Zq81mP0w' } });
    await work();
    expect(team.readOut('refusals')).toMatch(/secret of the worker's is in leak.txt.*ignored by git: dist/s);
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1 });
  });

  test("has the folder of a task with no project, and the team's own script", async () => {
    const script =
      '#!/bin/sh\nmv draft.txt final.txt; echo "$WHERE" >> final.txt; crewtab done TASK-1 --summary Done\n';
    const { team, work } = await remoteTeam({
      project: null,
      roles: { sage: { runs_on: 'Big', runner: { command: ['scripts/agent.sh'] } } },
      files: { ...QUEUE, 'scripts/agent.sh': script, 'workspace/TASK-1/draft.txt': 'Draft\n' },
    });
    await startWorker(team, 'one');
    await work();
    expect(readdirSync(join(team.root, 'workspace/TASK-1'))).toEqual(['final.txt']);
    expect(team.git('show', 'HEAD:workspace/TASK-1/final.txt')).toBe('Draft\none');
  });

  test("plans a goal from its document, and gets a part's files and Verify commands", async () => {
    const { team } = await remoteTeam({
      files: {},
      settings: { plans: 'auto' },
      plan: `if [ -e proof.txt ]; then crewtab done TASK-1 --summary Reached; exit; fi
        printf '## STEP-1: Prove it\\n\\n- **Agent**: sage\\n- **Verify**: grep "$WHERE" proof.txt\\n' > plan.md
        crewtab propose TASK-1 --file plan.md`,
      work: `{ echo "$WHERE"; cat $(grep -o '/[^ ]*/crewtab-worker/[^ ]*\\.\\(md\\|txt\\)' "$PROMPT"); } > proof.txt
        crewtab done "$CREWTAB_TASK" --summary Done --attach proof.txt`,
    });
    writeFiles(team.out, { 'goal.md': 'The document\n', 'sketch.txt': 'The sketch\n' });
    await startWorker(team, 'one');
    await team.ok('plan', 'Prove it', '--file', join(team.out, 'goal.md'), '--attach', join(team.out, 'sketch.txt'));
    await team.runUntilIdle();
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed' });
    expect(git(team.site, 'show', 'main:proof.txt')).toMatch(/^one.*The document.*The sketch/s);
    expect((await team.task('TASK-2')).attachments).toHaveLength(1);
  });

  test("keeps the owner's commit on its branch, and ends at its budget", async () => {
    const { team } = await remoteTeam({
      limits: { usd_per_session: 1, usd_per_day: 1 },
      work: `touch early.txt; crewtab checkpoint TASK-1 --done Early; ${hold('go')}
        touch late.txt; echo '{"type":"usage","usd":1.5}'; ${hold('never')}`,
    });
    await startWorker(team, 'one');
    await team.ok('dispatch', 'sage');
    await until(() => team.readOut('pid'));
    writeFiles(team.site, { 'owner.txt': 'Mine' });
    for (const args of ['switch crewtab/TASK-1', 'add -A', 'commit -m Mine', 'switch main'])
      git(team.site, ...args.split(' '));
    team.release('go');
    await team.quiet();
    expect(git(team.site, 'ls-tree', '--name-only', 'crewtab/TASK-1')).toBe(
      'README.md\nearly.txt\nlate.txt\nowner.txt',
    );
    expect(JSON.stringify(await team.json('logs', 'TASK-1'))).toContain('it reached its budget');
    expect((await team.json('status')).spending.usd).toBe(1.5);
  });

  test('is not claimed while its label has no worker, and status and doctor say why', async () => {
    const { team, redis } = await remoteTeam({ project: { copy: ['.env.test'] } });
    const old = { name: 'attic', version: '0.0.1', labels: ['big'], sessions: 1, running: 0, finishing: false };
    redis.ask('set', 'crewtab:worker:old', JSON.stringify(old));
    redis.ask('sadd', 'crewtab:workers', 'old');
    await team.ok('heartbeat', 'sage');
    expect(await team.task('TASK-1')).toMatchObject({ status: 'queued' });
    for (const command of ['status', 'doctor'])
      expect((await team.run(command)).stdout).toMatch(/no worker has the label big.*attic has crewtab 0\.0\.1/s);

    await startWorker(team, 'one');
    expect(await team.ok('status')).toMatch(/^(?!.*no worker).*Workers.*big +0 of 1 busy/s);
    await team.ok('dispatch', 'sage');
    await team.quiet();
    const { pauses } = await team.json('status');
    expect(pauses).toMatchObject([
      { name: expect.stringMatching(/^site@/), reason: expect.stringContaining('copy/site/.env.test') },
    ]);
    expect(await team.task('TASK-1')).toMatchObject({ attempts: 0, strikes: 0 });
  });

  test('goes round a worker that is not signed in, and one that lacks a file or a tool', async () => {
    const { team, work } = await remoteTeam({
      project: { copy: ['.env.test'], checks: ['test "$WHERE" = good'], files: { '.gitignore': '.env.test\n' } },
      work: `[ "$WHERE" = good ] || exit 77; ${DILIGENT}`,
    });
    const files = { 'copy/site/.env.test': '' };
    await Promise.all([startWorker(team, 'bare'), startWorker(team, 'signed-out', { files })]);
    await work();
    const { pauses, workers } = await team.json('status');
    expect(pauses.map(({ scope }) => scope).sort()).toEqual(['project', 'runner']);
    expect(pauses.map(({ name }) => name.split('@')[1]).sort()).toEqual(workers.map(({ name }) => name).sort());
    expect((await team.run('dispatch', 'sage', 'TASK-1')).stderr).toContain('each of its workers is paused');

    await startWorker(team, 'good', { files });
    await work();
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed', attempts: 1, strikes: 0 });
    expect(team.calls()).toHaveLength(2);
  });

  test.skipIf(lacksProgram('openssl'))("runs over TLS as the manual's ACL user", async () => {
    const [dir, port] = [scratch(), await freePort()];
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(dir, name));
    const request =
      'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const manual = readFileSync(new URL('../../../docs/workers.md', import.meta.url), 'utf8');
    const tls = ['--tls-port', `${port}`, '--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no'];
    await startRedis(...tls, '--user', .../^user (crewtab .*)/m.exec(manual)[1].split(' '));
    const dotenv = `CREWTAB_REDIS_URL=rediss://crewtab:PASSWORD@127.0.0.1:${port}\nNODE_EXTRA_CA_CERTS=${cert}\n`;
    const team = makeTeam({ project: { runs_on: 'big' }, files: { ...QUEUE, '.env': dotenv } });
    const wrong = { '.env': dotenv.replace('PASSWORD', 'other') };
    await expect(startWorker(team, 'one', { files: wrong })).rejects.toThrow(/cannot be used: WRONGPASS/);
    await startWorker(team, 'one', { files: { '.env': dotenv } });
    await team.ok('dispatch', 'sage');
    await team.quiet();
    expect(await team.task('TASK-1')).toMatchObject({ status: 'completed' });
  });
});
