// What a job reads in the team's folder. Only files that git tracks are sent, and no commit holds a secret.
import { posix } from 'node:path';
import type { Order } from '../../job/worker/methods.ts';
import { git } from '../../os/git.ts';

const FOR_ANY_AGENT: string[] = ['.claude/skills', '.agents/skills', '.mcp.json'];

/** A script may need those beside it. */
function programOf({ runner }: Extract<Order['job'], { agent: unknown }>['agent']): string[] {
  const [program = ''] = typeof runner === 'object' ? Object.values(runner).flat() : [];
  const path = posix.normalize(program);
  if (!program.includes('/') || /^(\/|\.\.\/)/.test(path)) return [];
  return [path.includes('/') ? posix.dirname(path) : path];
}

export async function teamFilesFor(root: string, job: Order['job']): Promise<string[]> {
  if (!('agent' in job)) return [];
  const { system, prompt } = job.agent;
  const [, ...mentions] = `${system}\n${prompt}`.split(`${root}/workspace/`);
  const named = mentions
    .flatMap((text) => /^\w(?:[\w/-]|\.\w)*/.exec(text)?.[0] ?? [])
    .map((path) => `workspace/${path}`);
  const paths = [...FOR_ANY_AGENT, ...programOf(job.agent), ...named];
  return (await git(root, ['--literal-pathspecs', 'ls-files', '-z', '--', ...paths])).split('\0').filter(Boolean);
}
