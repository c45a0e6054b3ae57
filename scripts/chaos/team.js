// A scratch team with a project, checks and review, and the processes that belong to it.
import { execFile, execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const WORKERS = ['sage', 'kai', 'pax'];
export const AGENTS = ['riley', ...WORKERS];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const BIN = here('../../bin/crewtab.js');
const KINDS = { supervisor: /crewtab\.js .* supervise /, command: /crewtab\.js /, agent: /agent\.sh/, git: /^\S*git / };

const settings = (agent, { project, limits }) => ({
  format: 2,
  agents: AGENTS,
  runner: { command: [agent] },
  sandbox: 'off',
  projects: {
    site: {
      path: '../site',
      setup: ['mkdir deps; echo one > deps/1; echo two > deps/2'],
      setup_inputs: ['README.md'],
      // Slow enough for approved work to gather behind a batch.
      checks: [
        'test -f deps/1 -a -f deps/2 || echo "$PWD" >> ~/half-set-up',
        'sleep 1; git rev-parse HEAD^{tree} >> ~/passed',
      ],
      ...project,
    },
  },
  // The caps on retries would rightly give up on a task that is killed this often.
  review: { reviewer: 'riley', rounds: 1000 },
  limits: {
    retry_delay: '0s',
    attempts: 1000,
    sessions_per_task: 1000,
    sessions_per_day: 100_000,
    free_memory_mb: 0,
    ...limits,
  },
});

export function makeTeam(options = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'crewtab-chaos-')));
  const [root, site, home] = ['team', 'site', 'home'].map((name) => join(base, name));
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: home, TMPDIR: home, ...options.env };
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const read = (path) => (existsSync(join(base, path)) ? readFileSync(join(base, path), 'utf8') : '');
  const files = {
    'home/.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n',
    'site/.gitignore': 'deps\n',
    'site/README.md': 'A site\n',
    'team/crewtab.yaml': JSON.stringify(settings(join(home, 'agent.sh'), options)),
    ...Object.fromEntries(
      AGENTS.map((name) => [`team/agents/${name}.md`, `---\nname: ${name}\nsessions: 2\n---\nWork.\n`]),
    ),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(base, path)), { recursive: true });
    appendFileSync(join(base, path), text);
  }
  cpSync(here(options.agent ?? 'agent.sh'), join(home, 'agent.sh'));
  for (const folder of [root, site]) {
    for (const args of ['init -b main', 'add -A', 'commit -m Start']) git(folder, ...args.split(' '));
  }

  const queues = () => AGENTS.map((name) => read(`team/queues/${name}/TASK_QUEUE.md`)).join('\n');
  return {
    base,
    root,
    site,
    env,
    git,
    read,
    queues,
    openTasks: () =>
      [...queues().matchAll(/^## (TASK-\d+).*?\*\*Status\*\*: (\S+)/gms)].flatMap(([, id, status]) =>
        status === 'completed' ? [] : id,
      ),
    crewtab: (...args) =>
      new Promise((resolve) => {
        execFile(process.execPath, [BIN, '-C', root, ...args], { env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
          appendFileSync(join(base, 'errors.log'), stderr);
          resolve({ ok: error === null, stdout });
        });
      }),
    startUpMs() {
      const began = performance.now();
      execFileSync(process.execPath, ['-e', '0'], { env: {} });
      return performance.now() - began;
    },
    /** Only a process that this team started has its scratch folder for a home. */
    async processes() {
      const flags = ['-A', '-ww', '-o', 'pid=,ppid=,command=', process.platform === 'darwin' ? '-E' : 'e'];
      const { stdout } = await promisify(execFile)('ps', flags, { maxBuffer: 2 ** 28 });
      const own = stdout.split('\n').filter((line) => `${line} `.includes(` HOME=${home} `));
      return own.map((line) => {
        const [, pid, parent, command] = /^\s*(\d+)\s+(\d+)\s+(.*?) [A-Z_]+=/.exec(line);
        const kind = Object.keys(KINDS).find((name) => KINDS[name].test(command));
        return { pid: Number(pid), parent: Number(parent), command, kind };
      });
    },
  };
}
