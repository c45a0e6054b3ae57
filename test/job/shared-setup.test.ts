import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitIn } from '../engine/gate/scenes.ts';
import { lacks, lacksSandbox } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { steppedTeam } from '../support/sessions-in-process.ts';

/** A project whose setup counts its runs, and whose check notes what `look` prints. */
function sharing(setup: string, look: string, more = {}) {
  const out = scratch();
  const team = steppedTeam({
    project: {
      setup: [`echo >> ${out}/setups; ${setup}`],
      setup_inputs: ['lock'],
      checks: [`(${look}) > ${out}/seen`],
      files: { lock: 'one\n', '.gitignore': 'deps\n' },
      ...more,
    },
  });
  const read = (name: string) => readFileSync(join(out, name), 'utf8');
  const merge = async (script: string) => {
    const id = await team.add();
    await team.work(id, `${script}; touch $CREWTAB_TASK.js`);
    expect((await team.submit(id)).status).toBe('completed');
    return { seen: read('seen').trim(), setups: read('setups').length };
  };
  return { ...team, merge };
}

test("setup runs once for the same inputs, and no agent's change to what it made reaches any checks", async () => {
  const team = sharing('mkdir deps; cp lock deps/lib', 'cat deps/*');
  expect(await team.merge('echo spoilt >> deps/lib; echo planted > deps/more')).toEqual({ seen: 'one', setups: 1 });
  // The task's own inputs are set up for its checks alone. Once they are on the branch, they are set up there.
  expect(await team.merge('echo two > lock')).toEqual({ seen: 'two', setups: 2 });
  expect(await team.merge('grep two deps/lib')).toEqual({ seen: 'two', setups: 3 });
  commitIn(team.site, { other: '' });
  expect(await team.merge(':')).toEqual({ seen: 'two', setups: 3 });
}, 120_000);

test('a hook that setup installs comes with the copy, and judges the work', async () => {
  const hook = '.git/hooks/pre-commit';
  const team = sharing(`printf '#!/bin/sh\\ntest ! -e work.js' > ${hook}; chmod +x ${hook}`, 'true');
  const id = await team.add();
  await team.work(id, 'touch work.js');
  expect((await team.submit(id)).returned).toContain('pre-commit');
  expect(await team.merge(':')).toEqual({ seen: '', setups: 1 });
});

const lacksVenv = lacks('python3', spawnSync('python3', ['-c', 'import venv']).status === 0 ? null : 'it has no venv');

test.skipIf(lacksVenv)('a copy of a virtualenv, or of a link, points at its own checkout', async () => {
  const team = sharing(
    'python3 -m venv --without-pip deps; ln -s "$PWD/lock" deps/link',
    '. deps/bin/activate; python -c "import sys; print(sys.prefix)"; readlink deps/link',
  );
  const checkout = join(team.root, '.crewtab/worktrees/site/TASK-1-checks');
  expect(await team.merge(':')).toEqual({ seen: `${checkout}/deps\n${checkout}/lock`, setups: 1 });
});

test.each([
  ['holds its path in a binary', 'mkdir deps; printf "%s\\0" "$PWD" > deps/binary'],
  ["changes the project's own files", 'echo more >> .gitignore'],
  ['points git at other hooks', 'git config core.hooksPath deps/hooks'],
])('a setup that %s is run in each checkout', async (_, setup) => {
  expect((await sharing(setup, 'true').merge(':')).setups).toBe(3);
});

test.skipIf(lacksSandbox())('in the sandbox npm needs no setting, and later commands still run', async () => {
  const manifest = { name: 'site', version: '1.0.0', workspaces: ['lib'] };
  const packages = {
    '': manifest,
    lib: { name: 'lib', version: '1.0.0' },
    'node_modules/lib': { resolved: 'lib', link: true },
  };
  const team = steppedTeam({
    settings: {
      sandbox: 'required',
      review: { reviewer: 'owner' },
      runner: { command: ['sh', '-c', 'echo "console.log(6 * 7)" > lib/index.js'] },
    },
    project: {
      setup: ['npm ci --offline --no-audit', 'cp lib/index.js built'],
      checks: ['node -e "require(\'lib\')"; node built'],
      files: {
        'package.json': JSON.stringify(manifest),
        'package-lock.json': JSON.stringify({ ...manifest, lockfileVersion: 3, packages }),
        'lib/package.json': JSON.stringify(packages.lib),
        'lib/index.js': '',
        '.gitignore': 'node_modules\nbuilt\n',
      },
    },
  });
  const id = await team.add();
  await team.work(id, '');
  await team.submit(id);
  const review = team.read('workspace/TASK-1-review.md');
  expect(review).toMatch(/\$ cp lib.*\n42\n42/s);
  expect(review).not.toContain('$ npm ci');
});
