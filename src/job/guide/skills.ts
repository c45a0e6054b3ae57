// Skills are copied beside the call and read as files. A CLI that loaded them itself would also run the hooks that they
// name, and grant the tools that they ask for.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Repository } from '../../forge/project.ts';
import { listFolder, readText } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { plainLines } from '../../team/read-yaml.ts';
import { openTracker } from '../checkout/tracker.ts';
import { isWithin } from '../sandbox/mounts.ts';
import { type BranchFiles, splitFront } from './branch-files.ts';

export interface Skill {
  /** Its folder's name, and the one in its frontmatter. */
  names: string[];
  description: string;
  /** False if only a person or a role may call for it. */
  isOffered: boolean;
  file: string;
  text: string;
}

/** Claude Code's place for them, and Codex's. */
const HOMES: string[] = ['.claude/skills', '.agents/skills'];

export async function copyProjectSkills(
  files: BranchFiles,
  repository: Repository,
  to: string,
  scratch: string,
): Promise<void> {
  const trees = new Map<string, string>();
  for (const home of [...new Set([files.folder, '.'])].flatMap((folder) =>
    HOMES.map((name) => posix.join(folder, name)),
  )) {
    const inside = files.paths.filter((path) => path.startsWith(`${home}/`));
    for (const name of new Set(inside.map((path) => path.slice(home.length + 1).replace(/\/.*/s, '')))) {
      const tree = trees.get(name) ?? (await files.treeAt(`${home}/${name}`));
      if (tree !== null) trees.set(name, tree);
    }
  }
  if (trees.size === 0) return;
  mkdirSync(to, { recursive: true });
  const { git } = openTracker(to, scratch, repository);
  const input = [...trees].map(([name, tree]) => `040000 tree ${tree}\t${name}\0`).join('');
  await git.run(['read-tree', '-u', '--reset', await git.run(['mktree', '-z'], { input })]);
}

/** A project's skill of the same name wins. */
export function copyTeamSkills(root: string, to: string): void {
  for (const home of HOMES.map((name) => join(root, name))) {
    for (const name of listFolder(home)) {
      if (existsSync(join(home, name, 'SKILL.md')) && !listFolder(to).includes(name)) {
        cpSync(realPath(join(home, name)), join(to, name), { recursive: true });
      }
    }
  }
}

export function readSkills(folder: string): Skill[] {
  return listFolder(folder).flatMap((name) => {
    const file = join(folder, name, 'SKILL.md');
    const text = isWithin(realPath(file), realPath(folder)) ? readText(file) : null;
    if (text === null) return [];
    const { body, valueOf: said } = splitFront(plainLines(text));
    return {
      names: [name, String(said('name') ?? name)],
      description: String(said('description') ?? body.split('\n')[0])
        .replace(/\s+/g, ' ')
        .trim()
        .slice(0, 1024),
      isOffered: String(said('disable-model-invocation')) !== 'true',
      file,
      text: body.replaceAll(`\${CLAUDE_SKILL_DIR}`, () => join(folder, name)),
    };
  });
}
