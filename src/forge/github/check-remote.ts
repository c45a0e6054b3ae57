// For `doctor`: git's way to GitHub, tried as cron will try it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fail, type Probe, pass } from '../../os/probe.ts';
import type { Variables } from '../../os/redact.ts';
import { oneLine } from '../../task/notices.ts';
import { SECOND } from '../../task/time.ts';
import { gitIn } from '../project-git.ts';
import { type Remote, type RunGit, reachRemote } from './remote.ts';

const OVER_SSH: string =
  "Under cron, ssh has no agent and cannot ask. Use an https:// remote, which takes GITHUB_TOKEN, or a key with no passphrase, or put SSH_AUTH_SOCK in the team's .env.";
const OVER_HTTPS: string =
  "Check the remote's address and GITHUB_TOKEN. Behind a proxy, put HTTPS_PROXY and NODE_EXTRA_CA_CERTS in the team's .env.";

/** OWNER/NAME in a URL, or after an ssh host. */
const REPO_IN_ADDRESS = /^(?:\w+:\/\/[^/]+\/|[^/]+:)([^/]+\/[^/]+?)(?:\.git)?\/?$/;

/** With cron's variables only, and in a session of its own, where ssh finds no terminal to ask on. */
function asCron(cwd: string, cronEnv: Variables): RunGit {
  return async (args, own) => {
    const env = { ...cronEnv, ...own, GIT_TERMINAL_PROMPT: '0' };
    const settings = { cwd, env, detached: true, timeout: 30 * SECOND };
    const child = spawn('git', args, { ...settings, stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { code: code === 0 ? 0 : 1, stdout, stderr };
  };
}

/** `tip` is where the API says that the branch is, if it answered. Changes nothing. */
export async function checkRemote(remote: Remote, cronEnv: Variables, tip: string | null): Promise<Probe> {
  const { remote: name, repo, base } = remote.github;
  const git = gitIn(remote.path);
  const found = await git.attempt(['remote', 'get-url', '--', name]);
  if (found.code !== 0) {
    return fail(
      `Its repository has no remote "${name}"`,
      `Add one for ${repo} with git remote add, or set github.remote.`,
    );
  }
  // A fork that is level with the repository would pass all that follows.
  const addresses = [found.stdout.trim(), await git.run(['remote', 'get-url', '--push', '--', name])];
  const other = addresses
    .map((address) => REPO_IN_ADDRESS.exec(address)?.[1])
    .find((named) => named && named.toLowerCase() !== repo.toLowerCase());
  if (other) {
    return fail(
      `${name} leads to ${other}, and not to ${repo}`,
      `Set github.remote to a remote that fetches from ${repo} and pushes to it. A fork cannot serve.`,
    );
  }
  const mend = /^https?:/.test(found.stdout) ? OVER_HTTPS : OVER_SSH;
  const run = asCron(remote.path, cronEnv);
  const listed = await reachRemote(remote, ['ls-remote', '--', name, `refs/heads/${base}`], run);
  if (listed.code !== 0) return fail(`Under cron, git cannot fetch from ${name}: ${oneLine(listed.stderr, 300)}`, mend);
  if (tip !== null && !listed.stdout.startsWith(tip)) {
    return fail(`${name} has another ${base} than ${repo} has`, `Set github.remote to the remote for ${repo}.`);
  }
  const rehearsal = ['push', '--dry-run', '--no-verify', '--', name, ':refs/heads/crewtab/doctor'];
  const pushed = await reachRemote(remote, rehearsal, run);
  return pushed.code === 0
    ? pass(`Under cron, git can fetch from ${name} and push to it`)
    : fail(`Under cron, git cannot push to ${name}: ${oneLine(pushed.stderr, 300)}`, mend);
}
