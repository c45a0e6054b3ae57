// No task completes without its work.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve } from '../../../src/commands/tasks/approve.ts';
import { cancel } from '../../../src/commands/tasks/cancel.ts';
import { done } from '../../../src/commands/tasks/done.ts';
import { requireWholeWork } from '../../../src/commands/tasks/left-behind.ts';
import { start } from '../../../src/commands/tasks/start.ts';
import { prune } from '../../../src/engine/heartbeat/prune.ts';
import { listFolder } from '../../../src/os/files.ts';
import { openView } from '../../../src/store/read/view.ts';
import { DAY } from '../../../src/task/time.ts';
import { commitFiles, filesOf, gitAs, read } from '../../forge/site.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';
import { steppedTeam } from '../../support/sessions-in-process.ts';

const DONE = 'crewtab done "$CREWTAB_TASK" 2>> "$OUT/told"';
const QUEUE = 'queues/sage/TASK_QUEUE.md';
const BY_OWNER = { review: { reviewer: 'owner' } };
const checkouts = (team) => join(team.root, '.crewtab/worktrees/site');
const retype = (team, from, to) => team.write({ [QUEUE]: team.read(QUEUE).replace(from, to) });
const pruneAfter = async (team, days) =>
  prune({ now: () => Date.now() + days * DAY, warn: (text) => expect.fail(text) }, await openView(team.root));

test('work that is only in an ignored folder is refused at done and at the gate, and lands once it is forced', async () => {
  const team = steppedTeam({ settings: BY_OWNER, project: { files: { '.gitignore': 'build/\n*.log\n' } } });
  const id = await team.add();
  expect((await team.work(id, `mkdir build; touch build/site.js; ${DONE}`)).status).toBe('in-progress');
  expect(team.readOut('told')).toMatch(/ignored by git: build\/.*git add -f/s);
  expect((await team.submit(id)).returned).toContain('ignored by git: build/');

  await team.work(id, `git add -f build/site.js; echo notes > run.log; ${DONE}`);
  expect(team.readOut('told')).toContain('will be left behind: run.log');
  await team.gate(id);
  await team.owner(approve, { id });
  expect([(await team.gate(id)).status, filesOf(team.site, 'main')]).toEqual([
    'completed',
    ['.gitignore', 'build/site.js'],
  ]);
  expect(listFolder(checkouts(team)).map((kept) => read(join(checkouts(team), kept), 'run.log'))).toEqual(['notes\n']);
  await pruneAfter(team, 15);
  expect([listFolder(checkouts(team)), git(team.site, 'branch', '--list', 'crewtab/*')]).toEqual([[], '']);
});

test('an edit inside a submodule and an undecided conflict are refused at done and at the gate', async () => {
  const team = steppedTeam({ project: { files: { 'logo.png': '\0old' } } });
  gitAs(team.site, 'submodule', 'add', makeRepository(join(team.out, 'lib'), { l: 'l' }), 'lib');
  gitAs(team.site, 'commit', '-m', 'Add lib');
  const id = await team.add();
  await team.work(id, `printf '\\0mine' > logo.png; echo edited > lib/l; ${DONE}`);
  expect([team.readOut('told'), (await team.submit(id)).returned]).toEqual(
    Array(2).fill(expect.stringContaining('left behind: lib')),
  );

  commitFiles(team.site, { 'logo.png': '\0theirs' });
  await team.work(id, `git -C lib checkout .; ${DONE}`);
  expect(team.readOut(`prompt-work-${id}`)).toContain('logo.png: both changed it, and it cannot be merged by line');
  expect([team.readOut('told'), (await team.submit(id)).returned]).toEqual(
    Array(2).fill(expect.stringContaining('undecided: logo.png.crewtab-conflict')),
  );
  expect(read(team.site, 'logo.png')).toBe('\0theirs');
  await team.work(id, `mv logo.png.crewtab-conflict logo.png; ${DONE}`);
  expect([(await team.gate(id)).status, read(team.site, 'logo.png')]).toEqual(['completed', '\0mine']);
});

test.each([
  ['a project', {}, (team) => read(team.site, 'work.js')],
  ['no project', undefined, (team) => `${team.git('show', 'HEAD:workspace/TASK-7/work.js')}\n`],
])('a task with %s whose ID is changed in review takes its work along', async (_, project, result) => {
  const team = steppedTeam({ settings: BY_OWNER, project });
  await team.work(await team.add(), 'echo mine > work.js');
  await team.submit('TASK-1');
  retype(team, /TASK-1\b/g, 'TASK-7');
  await team.gate('TASK-7');
  if ((await team.owner(approve, { id: 'TASK-7' })).status !== 'completed') await team.gate('TASK-7');
  expect([(await team.get('TASK-7')).status, result(team), team.git('status', '-s')]).toEqual([
    'completed',
    'mine\n',
    '',
  ]);
});

test('work that was stashed, or left on another branch, is not taken for no work', async () => {
  const team = steppedTeam({ project: {} });
  const id = await team.add();
  await team.work(
    id,
    'git switch -c side; touch a.js; git add .; git commit -m A; git switch -; touch b.js; git stash -u',
  );
  await expect(team.submit(id)).rejects.toThrow('elsewhere in git: side, stash');
  await team.work(id, 'git merge side; git stash pop');
  await team.submit(id);
  expect(filesOf(team.site, 'main')).toEqual(['README.md', 'a.js', 'b.js']);
});

test('a copy of a task takes none of its work', async () => {
  const team = steppedTeam({ project: {} });
  await team.work(await team.add(), 'touch first.js');
  retype(team, /## TASK-1(.*)/s, '$&\n## TASK-2$1');
  await team.work('TASK-2', 'touch second.js');
  await team.submit('TASK-2');
  expect([filesOf(team.site, 'main'), filesOf(team.site, 'crewtab/TASK-1')]).toEqual([
    ['README.md', 'second.js'],
    ['README.md', 'first.js'],
  ]);
});

test('a submission whose checkout or branch has gone goes back', async () => {
  const team = steppedTeam({ settings: BY_OWNER, project: {} });
  const id = await team.add();
  await team.work(id, `touch work.js; ${DONE}; rm -rf "$PWD"`);
  expect((await team.gate(id)).returned).toContain('checkout was deleted before it was saved');
  await team.work(id, 'touch work.js');
  await team.submit(id);
  rmSync(checkouts(team), { recursive: true });
  git(team.site, 'branch', '-D', `crewtab/${id}`);
  expect((await team.gate(id)).returned).toContain('is gone');
});

test('output with a placeholder for a token is committed, and output that cannot be is refused', async () => {
  const team = steppedTeam({ settings: BY_OWNER });
  const id = await team.add();
  await team.work(
    id,
    `echo 'Authorization: Bearer YOUR_TOKEN' > api.md; echo 'Authorization: Bearer a1b2c3d4e5f6g7' > real.md; ${DONE}`,
  );
  expect(team.git('show', `HEAD:workspace/${id}/api.md`)).toBe('Authorization: Bearer YOUR_TOKEN');
  expect([team.readOut('told'), (await team.submit(id)).returned]).toEqual(
    Array(2).fill(expect.stringContaining('real.md (holds a secret)')),
  );
});

test('a half-done task keeps its lack of a project when the settings gain one', async () => {
  const team = steppedTeam();
  const id = await team.add();
  await team.work(id, 'echo one > draft.md');
  makeRepository(team.site, { 'a.txt': '' });
  team.write({ 'crewtab.yaml': `${team.read('crewtab.yaml')}projects: { site: { path: ../site } }\n` });
  await team.work(id, 'echo two >> draft.md');
  expect(team.read(`workspace/${id}/draft.md`)).toBe('one\ntwo\n');
});

test("a cancelled task's checkout leaves the disk after `keep`, and its branch stays with all its work", async () => {
  const team = steppedTeam({ project: {} });
  const [id, open] = [await team.add(), await team.add()];
  for (const each of [id, open]) await team.work(each, 'touch saved.js');
  team.write({ [`.crewtab/worktrees/site/${id}/unsaved.js`]: '', '.crewtab/worktrees/site/doctor-7-checks/a': '' });
  await team.owner(cancel, { id });
  await pruneAfter(team, 13);
  expect(listFolder(checkouts(team))).toEqual(expect.arrayContaining([id, 'doctor-7-checks']));
  await pruneAfter(team, 15);
  expect(listFolder(checkouts(team))).toEqual([open, `${open}.tracker`]);
  expect(filesOf(team.site, `crewtab/${id}`)).toEqual(['README.md', 'saved.js', 'unsaved.js']);
});

test("a new team's TASK-1 does not merge the branch that a deleted team left", async () => {
  const trial = steppedTeam({ project: {} });
  await trial.work(await trial.add(), 'touch trial.js');
  rmSync(trial.root, { recursive: true });
  const team = steppedTeam({ settings: { projects: { site: { path: trial.site } } } });
  await team.work(await team.add(), 'touch real.js');
  await team.submit('TASK-1');
  expect(filesOf(trial.site, 'main')).toEqual(['README.md', 'real.js']);
});

test("an outside agent's claim frees the name of a branch that is older than its task", async () => {
  const team = steppedTeam({ project: {}, files: { [QUEUE]: '## TASK-1: New\n\n- **Created At**: 2999-01-01\n' } });
  git(team.site, 'branch', 'crewtab/TASK-1');
  await team.owner(start, { id: 'TASK-1' });
  expect(git(team.site, 'branch', '--list', 'crewtab/*').trim()).toMatch(/^crewtab\/TASK-1-earlier-\w+$/);
});

test.each([
  ['stays out', () => {}, []],
  [
    'lands after the rebase that done suggests',
    // Another name, or within one second it would make the same commits.
    (site) => gitAs(site, '-c', 'user.name=Sage', 'rebase', '--force-rebase', 'main', 'crewtab/TASK-1'),
    ['first.js'],
  ],
])(
  'a commit that was reset out of main under a branch made by hand is asked about, and %s',
  async (_, answer, kept) => {
    const team = steppedTeam({ settings: BY_OWNER, project: {} });
    const id = await team.add();
    await team.owner(start, { id });
    const first = commitFiles(team.site, { 'first.js': '' });
    git(team.site, 'branch', `crewtab/${id}`);
    git(team.site, 'reset', '--hard', 'HEAD~');
    git(team.site, 'switch', `crewtab/${id}`);
    commitFiles(team.site, { 'second.js': '' });
    await expect(team.owner(done, { id })).rejects.toThrow(new RegExp(`left behind:\\s+${first.slice(0, 7)}`));
    answer(team.site);
    git(team.site, 'switch', 'main');
    await team.submit(id);
    await team.owner(approve, { id });
    await team.gate(id);
    expect(filesOf(team.site, 'main').filter((path) => path.endsWith('.js'))).toEqual([...kept, 'second.js']);
  },
);

test('a file that the project encrypts is not merged as plain text', async () => {
  const team = steppedTeam({ project: { files: { '.gitattributes': '*.key filter=git-crypt\n' } } });
  git(team.site, 'config', 'filter.git-crypt.clean', 'rev');
  const id = await team.add();
  await team.work(id, 'echo plain > new.key');
  expect((await team.submit(id)).returned).toContain('what the project encrypts: new.key');
});

test('a progress file inside the checkout is the checkpoint, and is never merged', async () => {
  const team = steppedTeam({ project: {} });
  const id = await team.add();
  await team.work(id, `mkdir workspace; echo 'Next: the second half' > workspace/${id}-progress.md; touch a.js`);
  await team.work(id, 'git add -Af');
  expect(team.readOut(`prompt-work-${id}`)).toContain('Next: the second half');
  await team.owner(done, { id });
  await team.gate(id);
  expect(filesOf(team.site, 'main')).toEqual(['README.md', 'a.js']);
});

test.each([
  ['a checkout of an older commit', 'git checkout HEAD~'],
  ['a hard reset past its base', 'git reset --hard HEAD~'],
  ['a soft reset past its base', 'git reset --soft HEAD~'],
])("%s undoes none of the project's commits", async (_, command) => {
  const team = steppedTeam({ project: {} });
  commitFiles(team.site, { 'theirs.js': '' });
  const id = await team.add();
  await team.work(id, `${command}; touch mine.js; git add .; git commit -m Mine`);
  expect(git(team.site, 'show', '--format=', '--name-status', `crewtab/${id}`)).toBe('A\tmine.js');
  await team.submit(id);
  expect(filesOf(team.site, 'main')).toEqual(['README.md', 'mine.js', 'theirs.js']);
});

test("files that lack the commits of the task's branch are refused, and another branch is named at done", async () => {
  const team = steppedTeam({ project: {} });
  const id = await team.add();
  await team.work(id, 'touch first.js');
  await team.work(id, `git switch main; touch second.js; ${DONE}; git branch -m crewtab/${id} side; ${DONE}`);
  expect(team.readOut('told')).toMatch(/not submitted.*own branch: crewtab\/TASK-1.*left behind: side/s);
});

test('done is refused once for a stash, a branch or a bisect beside other work, in time to bring it back', async () => {
  const team = steppedTeam({ settings: BY_OWNER, project: {} });
  const id = await team.add();
  const commit = (name) => `touch ${name}; git add .; git commit -m ${name}`;
  const { status } = await team.work(
    id,
    `git switch -c side; ${commit('tried.js')}; git switch --detach main; ${commit('a.js')}; ${commit('b.js')}
    git bisect start HEAD main; touch stashed.js; git stash -u; ${DONE} && exit
    git bisect reset; git stash pop; ${DONE}`,
  );
  expect(team.readOut('told')).toMatch(/not submitted yet.*behind: bisect\/bad, side, stash.*again.*behind: side\./s);
  expect([status, filesOf(team.site, `crewtab/${id}`)]).toEqual([
    'in-review',
    ['README.md', 'a.js', 'b.js', 'stashed.js'],
  ]);
});

test('an agent that is no script is refused once for each ignored file, also beside a forced one', async () => {
  const team = steppedTeam({ project: { files: { '.gitignore': 'build/\n' } } });
  const task = await team.work(await team.add(), 'mkdir build; touch build/a.js build/b.js; git add -f build/a.js');
  const ask = async () => requireWholeWork((await openView(team.root)).team, task);
  await expect(ask()).rejects.toThrow('not submitted yet');
  expect(await ask()).toContain('left behind: build/b.js.');
  writeFiles(join(checkouts(team), task.id), { 'build/c.js': '' });
  await expect(ask()).rejects.toThrow('not submitted yet');
});

test('a worktree lasts into the next session, and is no work even once git has lost it', async () => {
  const team = steppedTeam({ project: {} });
  const id = await team.add();
  await team.work(id, 'git worktree add -b try .worktrees/try; cd .worktrees/try; touch a.js; git add a.js');
  await team.work(id, 'git -C .worktrees/try commit -m Try && git merge try; rm -r .git/worktrees');
  expect(filesOf(team.site, `crewtab/${id}`)).toEqual(['README.md', 'a.js']);
  expect((await team.submit(id)).returned).toContain('no submodule: .worktrees/try/');
});

test('a clone or a worktree inside the checkout is refused, and a folder with only `git init` is plain files', async () => {
  const team = steppedTeam({ project: {} });
  const id = await team.add();
  await team.work(id, 'git clone . copy; git worktree add --detach other; git init made; touch made/a.js');
  expect(filesOf(team.site, `crewtab/${id}`)).toEqual(['README.md', 'made/a.js']);
  expect((await team.submit(id)).returned).toContain('no submodule: copy/, other/');
  await team.work(id, 'rm -rf other copy/.git');
  await team.submit(id);
  expect(filesOf(team.site, 'main')).toEqual(['README.md', 'copy/README.md', 'made/a.js']);
});

test('a new file in an ignored folder that setup made is named at done, and outlasts the next setup', async () => {
  const setup = ['mkdir -p dist; test ! -e dist/built.js; touch dist/built.js'];
  const team = steppedTeam({ project: { setup, files: { '.gitignore': 'dist/\n' } } });
  const id = await team.add();
  await team.work(id, `echo again > dist/built.js; echo mine > dist/mine.js; ${DONE}; touch a.js`);
  expect(team.readOut('told')).toContain('ignored by git: dist/mine.js\n');
  await team.work(id, 'cat dist/* > "$OUT/dist"; git add -f dist/mine.js');
  await team.submit(id);
  expect([team.readOut('dist'), filesOf(team.site, 'main')]).toEqual([
    'mine\n',
    ['.gitignore', 'a.js', 'dist/mine.js'],
  ]);
});

test("an added submodule is whole in the next session and in the checks, with no visit to the agent's address", async () => {
  const team = steppedTeam({ project: { checks: ['test ! -e .gitmodules || grep one lib/l'] } });
  const lib = makeRepository(join(team.out, 'lib'), { l: 'one' });
  const id = await team.add();
  await team.work(id, `git -c protocol.file.allow=always submodule add ${lib} lib`);
  rmSync(lib, { recursive: true });
  await team.work(id, 'git -C lib show HEAD:l > "$OUT/seen"');
  expect([team.readOut('seen'), (await team.submit(id)).status]).toEqual(['one', 'completed']);
});

test("a merge that moves a submodule moves the owner's too, so that their next commit does not rewind it", async () => {
  const team = steppedTeam({ project: {} });
  const lib = makeRepository(join(team.out, 'lib'), { l: 'one' });
  commitFiles(lib, { l: 'two' });
  gitAs(team.site, 'submodule', 'add', lib, 'lib');
  gitAs(team.site, 'commit', '-m', 'Add lib');
  const id = await team.add();
  await team.work(id, 'git -C lib checkout HEAD~');
  await team.submit(id);
  expect([read(team.site, 'lib/l'), git(team.site, 'status', '-s')]).toEqual(['one', '']);
});
