// guide/: what a project has set up for coding agents. All of it is read from the project's branch and none from a
// checkout, so an author cannot write its own or its reviewer's instructions.
import { posix } from 'node:path';
import type { Repository } from '../../forge/project.ts';
import { entriesIn, gitIn, pathOf } from '../../forge/project-git.ts';
import { splitRoleFile } from '../../format/role/frontmatter.ts';
import { plainLines, readYaml } from '../../team/read-yaml.ts';
import { isRecord } from '../../team/shape.ts';

/** Paths are from the repository's top. A link is followed as far as it stays in the repository. */
export interface BranchFiles {
  paths: string[];
  /** The project's own folder, or `.` */
  folder: string;
  read(path: string): Promise<string | null>;
  treeAt(path: string): Promise<string | null>;
}

export async function branchFiles({ top, tip, subfolder }: Repository): Promise<BranchFiles> {
  const git = gitIn(top);
  const ask = (how: string, path: string): Promise<string> =>
    git.run(['cat-file', `${how}=%(objecttype) %(objectname)`, '--follow-symlinks'], {
      input: `${tip}:${path}\n`,
      about: [tip],
    });
  const paths = (await entriesIn(git, tip)).map(pathOf);
  const known = new Set(paths);
  const isKnown = (path: string): boolean => known.has(path) || (/\//.test(path) && isKnown(posix.dirname(path)));
  return {
    paths,
    folder: posix.join(subfolder, '.').replace(/\/$/, ''),
    async read(path): Promise<string | null> {
      const found = isKnown(path) ? /^blob \w+\n?(.*)$/s.exec(await ask('--batch', path)) : null;
      return found && plainLines(found[1] ?? '');
    },
    treeAt: async (path) => /^tree (\w+)/.exec(await ask('--batch-check', path))?.[1] ?? null,
  };
}

/** A rule or a skill, whose frontmatter is as loose as a role's. */
export function splitFront(text: string): { body: string; valueOf(key: string): unknown } {
  const { entries, body } = splitRoleFile(text);
  return {
    body: body.trim(),
    valueOf(key): unknown {
      const written = entries?.find((entry) => entry.key === key)?.text;
      if (written === undefined) return undefined;
      const { value } = readYaml(`key: ${written}\n`);
      return isRecord(value) ? value.key : written.trim().replace(/^\s*- /gm, '');
    },
  };
}
