import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { git, until, writeFiles } from '../support/scratch.ts';
import { holdUntil, makeTeam } from '../support/team.ts';
import { serve } from './serve.ts';

const queue = (...tasks: string[]) => `# Tasks\n\n${tasks.join('\n\n')}\n`;

test('only a caller on this machine with a token gets anything', async () => {
  const team = makeTeam({
    files: { 'queues/sage/TASK_QUEUE.md': queue('## TASK-1: Write it'), '.env': 'KEY=made-up-secret-value\n' },
  });
  const { url, token, link, owner, as } = await serve(team);
  const statusOf = (path: string, headers: Record<string, string>, method = 'GET') =>
    new Promise((resolve) => get(url + path, { headers, method }, (response) => resolve(response.resume().statusCode)));
  const signed = { Authorization: `Bearer ${token}` };

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  for (const path of ['/', '/?token=wrong', '/api/tasks', `/api/tasks?token=${token}`, '/api/openapi.json'])
    expect(await statusOf(path, {}), path).toBe(401);
  expect((await as('sage.abc')('GET /tasks')).status).toBe(401);
  expect(await statusOf('/api/tasks', { ...signed, Origin: url })).toBe(200);
  expect(await statusOf('/api/tasks', { ...signed, Host: 'localhost.example.com' })).toBe(403);
  for (const Origin of ['http://example.com', 'http://127.0.0.1:1', 'null'])
    expect(await statusOf('/api/tasks', { ...signed, Origin }), Origin).toBe(403);

  expect(await statusOf('/api/pause', { ...signed, 'Content-Length': '2000000' }, 'POST')).toBe(413);
  expect(await statusOf('/api/tasks', { ...signed, 'Content-Length': '40000000' }, 'POST')).toBe(413);
  // curl -X POST sends no length.
  const bare = connect(Number(new URL(url).port), '127.0.0.1');
  bare.write(
    `POST /api/resume HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\nConnection: close\r\n\r\n`,
  );
  expect(await text(bare)).toMatch(/^HTTP\/1.1 200/);
  expect(await statusOf('/api/resume', { ...signed, 'Transfer-Encoding': 'chunked' }, 'POST')).toBe(200);

  const page = await fetch(link);
  expect(page.status).toBe(200);
  expect(page.headers.get('Content-Security-Policy')).toMatch(/^default-src 'none';/);
  expect(page.headers.get('Content-Security-Policy')).not.toMatch(/unsafe|http/);
  expect(page.headers.get('Referrer-Policy')).toBe('no-referrer');
  expect(await page.text()).not.toContain(token);

  expect(await statusOf('/.env', signed)).toBe(404);
  expect((await owner('GET /tasks/..%2F.env')).status).toBe(400);
  expect((await owner('GET /logs?of=..')).status).toBe(404);
  mkdirSync(join(team.root, 'workspace'));
  symlinkSync('../.env', join(team.root, 'workspace/TASK-1-progress.md'));
  for (const path of ['/tasks/1', '/tasks/1/page', '/search?text=KEY'])
    expect((await owner(`GET ${path}`)).status, path).toBe(403);
  rmSync(join(team.root, 'workspace/TASK-1-progress.md'));

  await owner('POST /tasks/1/comment', { text: `See ${link}` });
  expect(team.git('log', '--patch')).toContain('?token=');
  expect(team.git('log', '--patch')).not.toContain(token);
  expect((await team.run('dashboard', '--port', new URL(url).port)).stderr).toContain('is taken');
});

test('the routes are the commands, with their refusals as statuses', async () => {
  const loop = [2, 3].map((n) => `## TASK-${n}: Loop\n\n- **Depends On**: TASK-${5 - n}`);
  const many = Array.from({ length: 30 }, (_, n) => `## TASK-${n + 10}: Chore ${n}`);
  const team = makeTeam({
    files: { 'queues/sage/TASK_QUEUE.md': queue(...loop), 'queues/kai/TASK_QUEUE.md': queue(...many) },
  });
  const { owner } = await serve(team);

  expect(await owner('POST /tasks', { agent: 'kai', title: 'Urgent', priority: 1 })).toMatchObject({
    status: 201,
    body: { id: 'TASK-40' },
  });
  expect((await owner('GET /tasks?all=true&agent=kai')).body).toEqual(
    await team.json('list', '--all', '--agent', 'kai'),
  );
  const refusals: [string, unknown, number][] = [
    ['POST /tasks', { agent: 'kai' }, 400],
    ['POST /tasks', [], 400],
    ['POST /pause?agent=kai', {}, 400],
    ['GET /logs?follow=true', undefined, 400],
    ['GET /tasks/TASK-99', undefined, 404],
    ['POST /tasks/40/approve', {}, 409],
  ];
  for (const [request, body, status] of refusals)
    expect(await owner(request, body), request).toEqual({ status, body: { error: expect.any(String) } });

  const [{ cells }] = (await owner('GET /board?agent=kai&status=queued&limit=2')).body.lanes;
  expect(cells).toMatchObject([{ count: 31, cards: [{ id: 'TASK-40' }, { id: 'TASK-10' }] }]);
  expect((await owner('GET /graph')).body.loops).toEqual([['TASK-2', 'TASK-3', 'TASK-2']]);

  const { paths, components } = (await owner('GET /openapi.json')).body;
  const listed = paths['/api/tasks'].get.responses[200].content['application/json'].schema;
  expect(listed).toEqual({ $ref: '#/components/schemas/Tasks' });
  const keysOf = (body) => Object.keys(body).sort();
  expect(components.schemas.Task.required.sort()).toEqual(keysOf((await owner('GET /tasks')).body[0]));
  expect(components.schemas.Heartbeat.required.sort()).toEqual(keysOf((await owner('GET /heartbeat/sage')).body));
  const { schema } = paths['/api/tasks/{id}/reject'].post.requestBody.content['application/json'];
  expect(schema).toMatchObject({ required: ['reason'], properties: { reason: { type: 'string' } } });
  expect(paths['/api/tasks/{id}/start'].post).toMatchObject({
    tags: ['owner', 'agent'],
    parameters: [{ name: 'id', in: 'path' }],
  });
});

test('an outside agent polls, claims, delivers a branch through the gate, and can do no more', async () => {
  const team = makeTeam({
    project: { checks: ['test -f feed.xml'] },
    settings: { review: { reviewer: 'riley' } },
    files: {
      'queues/sage/TASK_QUEUE.md': queue(`## TASK-1: Add a feed ${'and more '.repeat(50)}`),
      'queues/kai/TASK_QUEUE.md': queue('## TASK-2: Later\n\n- **Not Before**: 2999-01-01'),
    },
  });
  const { owner, as } = await serve(team);
  const { token } = await team.json('token', 'sage');
  const sage = as(token);
  expect(team.read('.crewtab/run/api-tokens/sage.json')).toMatch(/^"[0-9a-f]{64}"$/);

  await owner('POST /inbox/sage', { text: `Use Atom. ${'Really. '.repeat(100)}` });
  const polled = (await sage('GET /heartbeat/sage')).body;
  expect(polled).toMatchObject({ active: null, next: { id: 'TASK-1' }, inbox: [{ from: 'owner' }] });
  const messages = (await sage('GET /inbox/sage')).body;
  expect((await sage('POST /read', { messages })).body).toEqual({ unread: 0 });
  expect(JSON.stringify(polled).length).toBeLessThan(450);
  const claims = await Promise.all([1, 2, 3].map(() => sage('POST /tasks/TASK-1/start')));
  expect(claims.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  expect((await sage('GET /heartbeat/sage')).body).toMatchObject({
    active: { id: 'TASK-1', heldBy: 'sage' },
    next: null,
    inbox: [],
  });

  const forbidden: [string, unknown?][] = [
    ['GET /heartbeat/kai'],
    ['POST /tasks/2/start'],
    ['POST /tasks/2/done'],
    ['POST /tasks/1/done', { override: true }],
    ['POST /tasks/1/approve'],
    ['POST /tasks/1/stop'],
    ['POST /tasks/1/unblock'],
    ['PATCH /tasks/1', { priority: 1 }],
    ['POST /tasks', { agent: 'kai', title: 'Do mine' }],
    ['POST /pause'],
  ];
  for (const [request, body] of forbidden) expect((await sage(request, body)).status, request).toBe(403);

  const clone = join(team.out, 'clone');
  git(team.out, 'clone', team.site, clone);
  for (const file of ['feed.xml', 'feed.md']) {
    writeFiles(clone, { [file]: `The ${file}\n` });
    git(clone, 'add', '.');
    git(clone, '-c', 'user.name=sage', '-c', 'user.email=sage@example.com', 'commit', '-m', `Add ${file}`);
  }
  git(clone, 'push', 'origin', 'HEAD:refs/heads/crewtab/TASK-1');
  expect((await owner('GET /tasks/1/diff')).body).toMatchObject({
    patch: expect.stringContaining('+The feed.xml'),
    merged: null,
  });
  expect((await sage('POST /tasks/1/checkpoint', { done: 'Wrote it' })).status).toBe(200);
  expect((await sage('POST /tasks/1/comment', { text: 'Pushed' })).body.comments).toMatchObject([{ by: 'sage' }]);
  expect((await sage('POST /tasks/1/done', { summary: 'A feed' })).body.status).toBe('in-review');
  await team.runUntilIdle();
  expect((await sage('GET /tasks/1')).body).toMatchObject({ status: 'completed', approvedBy: 'riley' });
  expect(git(team.site, 'show', 'main:feed.xml')).toBe('The feed.xml');
  expect(team.calls().filter((call) => call.startsWith('work'))).toEqual([]);
  expect((await owner('GET /tasks/1/diff')).body.patch).toContain('2 files changed');

  await team.ok('token', 'sage', '--revoke');
  expect((await sage('GET /heartbeat/sage')).status).toBe(401);
});

test('a session can make no token and start no dashboard, and an outside agent cannot take its task', async () => {
  const work = `crewtab token kai 2>> "$OUT/said"; crewtab dashboard --port 0 2>> "$OUT/said"; ${holdUntil('go')}`;
  const team = makeTeam({ work, files: { 'queues/sage/TASK_QUEUE.md': queue('## TASK-1: Write it') } });
  const sage = (await serve(team)).as((await team.json('token', 'sage')).token);
  await team.ok('dispatch', 'sage');
  await until(() => team.readOut('said').match(/You may not use token.*You may not use dashboard/s));
  expect((await sage('GET /heartbeat/sage')).body.active).toMatchObject({ heldBy: 'a session' });
  for (const [verb, body] of Object.entries({ start: {}, block: { reason: 'x' }, done: {}, checkpoint: { done: 'x' } }))
    expect((await sage(`POST /tasks/1/${verb}`, body)).status, verb).toBe(409);
});
