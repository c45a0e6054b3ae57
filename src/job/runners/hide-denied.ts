import { runProcess } from '../../os/run-process.ts';
import { deniedMounts, MADE_BY_TOOLS } from './denials.ts';
import type { Run } from './run.ts';
import { readRule } from './tools.ts';

const OVERLOOK: string = 'git --literal-pathspecs ls-files -z -- "$@" | git update-index -z --skip-worktree --stdin';

/** The agent's git would otherwise take a hidden folder for deleted, and fail at a hidden file. */
async function overlook({ call: { cwd, dir }, sandbox, env }: Run, hidden: string[]): Promise<void> {
  if (sandbox === null || hidden.length === 0) return;
  await runProcess({
    ...{ argv: ['/bin/sh', '-c', OVERLOOK, 'sh', ...hidden], within: sandbox.enter(), cwd, dir },
    ...{ env: sandbox.environment({ PATH: env.PATH ?? '' }), deadlineMs: 60_000, onLine: () => {} },
  });
}

/** Keeps these files of the checkout from everything in the sandbox. Call it before the sandbox is shown a sign-in. */
export async function hideFiles(run: Run, patterns: string[]): Promise<void> {
  const rules = patterns.map((pattern) => ({ name: 'Read', pattern }));
  const paths = deniedMounts(rules, run.call.cwd).map(([, path]) => path);
  run.sandbox?.show('none', ...paths);
  await overlook(run, paths);
}

/** The same for what the project denies. */
export async function hideDeniedPaths(run: Run): Promise<void> {
  const { call, sandbox, report } = run;
  const { cwd, role, guide } = call;
  const mounts = deniedMounts(guide?.deny ?? [], cwd, MADE_BY_TOOLS);
  if (sandbox === null) {
    const text = "With no sandbox, a shell can reach the paths that the project's settings deny.";
    if (mounts.length > 0) report({ type: 'warning', text });
    return;
  }
  for (const [access, path] of mounts) sandbox.show(access, path);
  const all = [...mounts, ...deniedMounts(role.disallowedTools.map(readRule), cwd)];
  await overlook(
    run,
    all.flatMap(([access, path]) => (access === 'none' ? path : [])),
  );
}
