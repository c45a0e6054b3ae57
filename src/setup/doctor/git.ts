import { gitVersion, isOlder, OLDEST_GIT } from '../../os/versions.ts';
import type { Runtime } from '../../rules/runtime.ts';
import { configuredIdentity, locateRepository, requireHomeBranch } from '../../store/git/repository.ts';
import { type Finding, fault, note, ok } from './finding.ts';

export async function checkGitVersion(): Promise<Finding[]> {
  const version = await gitVersion();
  return isOlder(version, OLDEST_GIT)
    ? [fault(`git ${version} is too old`, `Install git ${OLDEST_GIT} or later.`)]
    : [ok(`git ${version}`)];
}

export async function checkRepository({ root }: Runtime): Promise<Finding[]> {
  await requireHomeBranch(await locateRepository(root));
  const identity = await configuredIdentity(root, 'AUTHOR');
  if (identity !== null) return [ok(`You commit as ${identity.name} <${identity.email}>`)];
  const mend = 'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com';
  return [note('git does not know who you are, so your commits carry your login name', mend)];
}
