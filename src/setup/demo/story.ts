// The story is the team's git log, and nothing else.
import { git } from '../../os/git.ts';
import { SECOND } from '../../task/time.ts';

export interface Scene {
  commit: string;
  at: number;
  subject: string;
  /** What the commit quotes: a summary, a checkpoint, a verdict. */
  said: string[];
  notices: string[];
}

function sceneOf(entry: string): Scene {
  const [commit = '', seconds, subject = '', ...body] = entry.trim().split('\n');
  const after = (mark: string): string[] =>
    body.flatMap((line) => (line.startsWith(mark) ? line.slice(mark.length) : []));
  return { commit, at: Number(seconds) * SECOND, subject, said: after('> '), notices: after('Notice: ') };
}

/** The commits after `seen`, oldest first. */
export async function scenesAfter(root: string, seen: string | undefined): Promise<Scene[]> {
  const range = seen ? `${seen}..HEAD` : 'HEAD';
  const log = await git(root, ['log', '-z', '--reverse', '--format=%H%n%ct%n%B', range]);
  return log.split('\0').filter(Boolean).map(sceneOf);
}
