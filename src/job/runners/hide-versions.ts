// A checkout's git has every version of a denied file. `git show`, `git log -p` and `git grep` get a stand-in.
import { runProcess } from '../../os/run-process.ts';
import { MADE_BY_TOOLS, pathMatcher } from './denials.ts';
import type { Run } from './run.ts';
import { READ_TOOLS, readRule } from './tools.ts';

const EVERY_VERSION: string = `git -c core.quotePath=false ls-files --stage &&
git -c core.quotePath=false log --all --relative --format= --raw --no-abbrev --no-renames`;

/** Only the agent's git reads replacements from here, so no stand-in reaches a save or the owner. */
const STAND_INS: string = 'refs/denied/';
const REPLACE: string = `git for-each-ref --format='delete %(refname)' ${STAND_INS} | git update-ref --stdin
blob=$(echo 'This file is denied to agents.' | git hash-object -w --stdin)
grep -vx "$(git hash-object --stdin < /dev/null)" | sed "s,.*,create ${STAND_INS}& $blob," | git update-ref --stdin`;

/** Call it before the sandbox is shown a sign-in. */
export async function hideDeniedVersions({ call, sandbox, env }: Run): Promise<void> {
  const { cwd, dir, role, guide } = call;
  const byProject = pathMatcher(guide?.deny ?? [], READ_TOOLS, cwd);
  const byRole = pathMatcher(role.disallowedTools.map(readRule), READ_TOOLS, cwd);
  if (sandbox === null || !(byProject || byRole)) return;
  const place = { cwd, dir, env: sandbox.environment({ PATH: env.PATH ?? '' }), deadlineMs: 60_000 };
  // An allowed file may have the same content.
  const [denied, allowed] = [new Set<string>(), new Set<string>()];
  const onLine = (_: string, line: string): void => {
    const [, entry = '', path = ''] = /^([^\t]*)\t"?(.*?)"?$/.exec(line) ?? [];
    if (path === '' || /^:?(\d+ )?160000 /.test(entry)) return;
    const isDenied = byRole?.(path) || (byProject?.(path) && !MADE_BY_TOOLS.test(path));
    const among = isDenied ? denied : entry.startsWith(':') ? null : allowed;
    for (const blob of entry.match(/\b(?!0+\b)[0-9a-f]{40,}/g) ?? []) among?.add(blob);
  };
  await runProcess({ ...place, argv: ['/bin/sh', '-c', EVERY_VERSION], within: sandbox.enter(), onLine });
  const input = [...denied].flatMap((blob) => (allowed.has(blob) ? [] : `${blob}\n`)).join('');
  if (input === '') return;
  await runProcess({ ...place, argv: ['/bin/sh', '-c', REPLACE], within: sandbox.enter(), input, onLine: () => {} });
  env.GIT_REPLACE_REF_BASE = STAND_INS;
}
