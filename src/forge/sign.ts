// The commit as it lands: signed, if the owner signs theirs.
import { tryGit } from '../os/git.ts';
import type { Variables } from '../os/redact.ts';
import { messageOf } from '../task/problem.ts';
import { type Author, identity } from './project-git.ts';

export interface Draft {
  tree: string;
  parents: string[];
  author: Author;
  message: string;
}

/** How a signer is found, and finds its keys. */
const SIGNER_VARIABLES: string[] = ['PATH', 'SSH_AUTH_SOCK', 'GNUPGHOME', 'GPG_TTY', 'DISPLAY'];

/**
 * A signed commit has the owner for its committer, because a signature counts only with its key's address.
 * `fault` is what the signer said.
 */
export async function makeCommit(
  folder: string,
  { tree, parents, author, message }: Draft,
  { ownerEnv, timeoutMs }: { ownerEnv: Variables; timeoutMs: number },
): Promise<{ commit: string; signed: boolean } | { fault: string }> {
  const signed = (await tryGit(folder, ['config', '--type=bool', 'commit.gpgSign'])).stdout.trim() === 'true';
  const hasIdentity = signed && (await tryGit(folder, ['var', 'GIT_COMMITTER_IDENT'])).code === 0;
  const env = {
    ...(hasIdentity ? { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email } : identity(author)),
    ...Object.fromEntries(SIGNER_VARIABLES.map((name) => [name, ownerEnv[name] ?? ''])),
  };
  const args = ['commit-tree', ...(signed ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  const { code, stdout, stderr } = await tryGit(folder, args, { input: message, env, timeoutMs }).catch(
    (error: unknown) => ({ code: 1, stdout: '', stderr: messageOf(error) }),
  );
  return code === 0 ? { commit: stdout.trim(), signed } : { fault: stderr.trim() };
}
