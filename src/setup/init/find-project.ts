// A project's settings, from what is committed on its branch: that is all that a task's checkout will have.
import { basename, relative } from 'node:path';
import { Document, visit } from 'yaml';
import { git, tryGit } from '../../os/git.ts';
import { findToolchains, MANIFESTS, type TopFiles } from './toolchains.ts';

export interface FoundProject {
  name: string;
  /** From the team's root. */
  path: string;
  branch: string;
  managers: string[];
  setup: string[];
  checks: string[];
}

/** The remote's default, or one with a usual name. What is checked out is often a passing feature. */
async function findBranch(top: string): Promise<string> {
  const local = (await git(top, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  const remote = (await tryGit(top, ['symbolic-ref', 'refs/remotes/origin/HEAD'])).stdout.trim();
  const current = await git(top, ['branch', '--show-current']);
  const likely = [remote.replace('refs/remotes/origin/', ''), 'main', 'master', 'trunk', 'develop', current, ...local];
  return likely.find((name) => name !== '' && local.includes(name)) ?? (current || 'main');
}

async function topFiles(top: string, branch: string): Promise<TopFiles> {
  const { stdout } = await tryGit(top, ['ls-tree', '-z', '--name-only', `refs/heads/${branch}`]);
  const read = async (name: string): Promise<[string, string]> => [
    name,
    MANIFESTS.test(name) ? (await tryGit(top, ['cat-file', 'blob', `refs/heads/${branch}:${name}`])).stdout : '',
  ];
  return new Map(await Promise.all(stdout.split('\0').filter(Boolean).map(read)));
}

export async function findProject(top: string, root: string): Promise<FoundProject> {
  const branch = await findBranch(top);
  const toolchains = findToolchains(await topFiles(top, branch));
  const words = basename(top).match(/[\p{L}\p{N}_]+/gu) ?? ['code'];
  return {
    name: words.join('-').toLowerCase(),
    path: relative(root, top),
    branch,
    managers: toolchains.map(({ manager }) => manager),
    setup: toolchains.flatMap(({ setup }) => setup),
    checks: toolchains.flatMap(({ checks }) => checks),
  };
}

/** The starter settings, with the project in place of their example. */
export function withProject(starter: string, { name, path, branch, setup, checks }: FoundProject): string {
  const document = new Document({ projects: { [name]: { path, branch, setup, checks } } });
  visit(document, {
    Seq(_, list): void {
      list.flow = true;
    },
  });
  const text = document.toString({ flowCollectionPadding: false, lineWidth: 0 });
  return starter.replace(/^# projects:\n(# {2}.*\n)*/m, () => text);
}
