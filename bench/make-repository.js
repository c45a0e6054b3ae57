// node make-repository.js <team|backlog|site> <folder> <size as JSON>
// A process of its own, because a parent that has grown large starts every later child more slowly.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { asBacklogFile, makeTasks } from './tasks.js';
import { teamHistory } from './team-history.js';

/** It commits, as crewtab does. It fetches nothing, reads no other branch and opens no browser. */
const BACKLOG_CONFIG = `project_name: "bench"
default_status: "To Do"
statuses: ["To Do", "In Progress", "Done"]
auto_open_browser: false
remote_operations: false
check_active_branches: false
auto_commit: true
task_prefix: "task"
`;

const oneCommit = (files) => [{ author: 'Owner', time: Date.now(), message: 'Start\n', files }];

const HISTORIES = {
  team: teamHistory,
  backlog: (tasks) => oneCommit([['backlog/config.yml', BACKLOG_CONFIG], ...tasks.map(asBacklogFile)]),
  site: () => oneCommit([['README.md', 'A site\n']]),
};

function* fastImport(commits) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  for (const { author, time, message, files } of commits) {
    const who = `${author} <${author}@example.invalid> ${Math.floor(time / 1000)} +0000`;
    const changes = files.map(([path, text]) =>
      text === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(text)}`,
    );
    yield `commit refs/heads/main\ncommitter ${who}\n${data(message)}${changes.join('')}`;
  }
}

const [kind, folder, size] = process.argv.slice(2);
const git = (...args) => execFileSync('git', ['-C', folder, ...args]);

execFileSync('git', ['init', '--quiet', '--initial-branch=main', folder]);
git('config', 'user.name', 'Owner');
git('config', 'user.email', 'Owner@example.invalid');
const importer = spawn('git', ['-C', folder, 'fast-import', '--quiet'], { stdio: ['pipe', 'inherit', 'inherit'] });
const commits = HISTORIES[kind](makeTasks(JSON.parse(size)));
await Promise.all([pipeline(fastImport(commits), importer.stdin), once(importer, 'exit')]);
git('reset', '--quiet', '--hard');
// git's own housekeeping leaves one in any repository that is in use.
git('commit-graph', 'write', '--reachable');
git('tag', 'start');
// git reads again each file that is as new as its index. In a repository that is in use, few are.
await sleep(1100);
git('update-index', '--refresh');
