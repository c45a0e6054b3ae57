import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { endMarked, endProcesses } from '../../src/os/end-processes.ts';
import { listFolder } from '../../src/os/files.ts';
import { tryLock } from '../../src/os/lock.ts';
import { git, makeRepository, PACKAGE_ROOT, scratch, TOOLS_BIN, until, writeFiles } from './scratch.ts';

export const BIN = join(PACKAGE_ROOT, 'bin/crewtab.js');

/** Writes a file named for its task, and submits. */
export const DILIGENT = 'echo "$CREWTAB_TASK" > "$CREWTAB_TASK.txt"; crewtab done "$CREWTAB_TASK" --summary "Wrote it"';

/** Shell for an agent: waits until the test calls `team.release(name)`. */
export const holdUntil = (name: string) => `while [ ! -e "$OUT/${name}" ]; do sleep 0.05; done`;

export interface TeamOptions {
  /** Over the defaults: morgan, riley, sage and kai, the `command` runner, no sandbox, `review: none`, no retry delay. */
  settings?: Record<string, unknown>;
  limits?: Record<string, unknown>;
  /** Shell that the agent runs in each mode. `$OUT` is a folder outside the team, and `$PROMPT` a file with the prompt. */
  work?: string;
  review?: string;
  triage?: string;
  plan?: string;
  /** Makes the project `site`, with these settings and files. */
  project?: { files?: Record<string, string> } & Record<string, unknown>;
  /** Frontmatter, by agent. */
  roles?: Record<string, Record<string, unknown>>;
  files?: Record<string, string>;
  env?: Record<string, string>;
}

function agentScript(
  out: string,
  { work = DILIGENT, review = 'crewtab approve "$CREWTAB_TASK"', triage, plan = ':' }: TeamOptions,
) {
  return `#!/bin/sh
OUT='${out}'
echo "$CREWTAB_MODE $CREWTAB_AGENT \${CREWTAB_TASK:--} $CREWTAB_MODEL" >> "$OUT/calls"
PROMPT="$OUT/prompt-$CREWTAB_MODE-\${CREWTAB_TASK:-$CREWTAB_AGENT}"
cat > "$PROMPT"
case $CREWTAB_MODE in
triage) ${triage ?? `echo '{"actions":[]}'`}
;;
work) ${work}
;;
plan) ${plan}
;;
review) ${review}
;;
esac
`;
}

/** A real team in a scratch folder, driven through the built CLI with a bare environment. */
export function makeTeam(options: TeamOptions = {}) {
  const base = scratch();
  const [root, site, out] = ['team', 'site', 'out'].map((name) => join(base, name));
  const { files: siteFiles = { 'README.md': 'A site\n' }, ...project } = options.project ?? {};
  const settings = {
    agents: ['morgan', 'riley', 'sage', 'kai'],
    runner: { command: [join(out, 'agent.sh')] },
    // These agents talk to their test through $OUT, which the sandbox does not show.
    sandbox: 'off',
    review: 'none',
    limits: { retry_delay: '0s', free_disk_mb: 0, free_memory_mb: 0, ...options.limits },
    ...(options.project && { projects: { site: { path: '../site', ...project } } }),
    format: 2,
    ...options.settings,
  };
  const roles = settings.agents.map((name) => {
    return [`agents/${name}.md`, `---\n${stringify({ name, ...options.roles?.[name] })}---\nYou are ${name}.\n`];
  });
  writeFiles(out, { 'agent.sh': agentScript(out, options), calls: '', 'home/.keep': '' });
  makeRepository(root, {
    'crewtab.yaml': stringify(settings),
    '.gitignore': '.env\n',
    ...Object.fromEntries(roles),
    ...options.files,
  });
  if (options.project) makeRepository(site, siteFiles);

  const env: Record<string, string> = {
    PATH: [dirname(process.execPath), TOOLS_BIN, '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
    HOME: join(out, 'home'),
    GIT_CONFIG_NOSYSTEM: '1',
    TEST_TEAM: base,
    ...options.env,
  };
  const sessions = () => listFolder(join(root, '.crewtab/run/sessions'));
  onTestFinished(async () => {
    await endMarked('TEST_TEAM', base);
    for (const id of sessions()) await endProcesses(join(root, '.crewtab/run/sessions', id, 'call'));
  });

  const run = (...args: string[]) =>
    new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      execFile(process.execPath, [BIN, ...args], { cwd: root, env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
        resolve({ code: error === null ? 0 : Number(error.code ?? -1), stdout, stderr }),
      );
    });
  const ok = async (...args: string[]) => {
    const { code, stdout, stderr } = await run(...args);
    expect(code, `crewtab ${args.join(' ')}\n${stderr}`).toBe(0);
    return stdout;
  };
  const json = async (...args: string[]) => JSON.parse(await ok('--json', ...args));
  const text = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  const lines = (printed: string) => printed.split('\n').filter(Boolean);
  return {
    root,
    site,
    out,
    env,
    run,
    /** Runs a command that must succeed. */
    ok,
    json,
    task: (id: string) => json('show', id),
    /** Beats every agent and waits until nothing more can happen. */
    runUntilIdle: () => ok('run', '--until-idle'),
    /** Waits until no session is open, without a heartbeat. */
    async quiet() {
      // Under the team's lock, because a supervisor closes one session and opens the next in one step.
      await until(() => {
        const lock = tryLock(join(root, '.crewtab/run/team.lock'));
        const none = lock !== null && sessions().length === 0;
        lock?.release();
        return none;
      }, 'every session ends');
    },
    sessions,
    read: (path: string) => text(join(root, path)),
    write: (files: Record<string, string>) => writeFiles(root, files),
    readOut: (name: string) => text(join(out, name)),
    release: (name: string) => writeFiles(out, { [name]: '' }),
    /** `work sage TASK-1 opus` for each call of the agent. */
    calls: () => lines(text(join(out, 'calls'))),
    git: (...args: string[]) => git(root, ...args),
    /** Oldest first. */
    subjects: () => lines(git(root, 'log', '--reverse', '--format=%s')),
    notices: () => lines(git(root, 'log', '--reverse', '--format=%(trailers:key=Notice,valueonly)')),
  };
}

export type TestTeam = ReturnType<typeof makeTeam>;
