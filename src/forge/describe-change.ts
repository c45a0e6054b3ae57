// A change as a reviewer reads it: every file in a list, then as much of each patch as fits.
import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDocument, isGenerated } from '../task/file-kinds.ts';
import type { TwoTrees } from './changed-files.ts';
import { nulSeparated } from './project-git.ts';

interface FilePatch {
  path: string;
  /** Its line in the list. */
  line: string;
  patch: string;
  isGenerated: boolean;
}

const DIFF: string[] = ['diff-tree', '-r', '-M', '--ignore-submodules=none'];
const CUT: string = '[Cut here]\n';
/** A smaller piece of a patch tells nothing, so the room goes to fewer files. */
const LEAST_SHARE: number = 2000;

const shown = (path: string): string => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);

/** The start of each file's patch, in git's order. By way of a file, because a patch can be larger than memory. */
async function readPatches({ git, from, to }: TwoTrees, most: number): Promise<string[]> {
  const folder = await mkdtemp(join(tmpdir(), 'crewtab-diff-'));
  try {
    await git.run([...DIFF, '--patch', `--output=${join(folder, 'patch')}`, from, to]);
    const patches: string[] = [];
    let [header, rest] = ['', ''];
    for await (const chunk of createReadStream(join(folder, 'patch'), 'utf8')) {
      const lines = `${rest}${chunk}`.split('\n');
      rest = (lines.pop() ?? '').slice(0, most + 1);
      for (const line of lines) {
        // A file that became a link has two patches, with one header.
        if (line.startsWith('diff --git ') && line !== header) {
          header = line;
          patches.push('');
        }
        if ((patches.at(-1) ?? '').length <= most) patches[patches.length - 1] += `${line}\n`;
      }
    }
    return patches;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** By the owner's attributes, and not the author's. */
async function markedGenerated({ git }: TwoTrees, paths: string[]): Promise<Set<string>> {
  const input = nulSeparated(paths);
  const { stdout } = await git.attempt(['check-attr', '-z', '--stdin', 'linguist-generated'], { input });
  const words = stdout.split('\0');
  return new Set(paths.filter((_, at) => ['set', 'true'].includes(words[3 * at + 2] ?? '')));
}

async function filePatches(trees: TwoTrees, most: number): Promise<FilePatch[]> {
  const counts = await trees.git.run([...DIFF, '-z', '--numstat', trees.from, trees.to]);
  const rows = [...counts.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)];
  const paths = rows.map((row) => row[4] ?? '');
  const [patches, marked] = await Promise.all([readPatches(trees, most), markedGenerated(trees, paths)]);
  return rows.map(([, added, removed, old, path = ''], at) => {
    const patch = patches[at] ?? '';
    const generated = marked.has(path) || isGenerated(path);
    const ends = [...patch.matchAll(/\n(new|deleted) file mode/g)];
    const mode = /\nnew mode (\d+)/.exec(patch)?.[1];
    const notes = [
      added === '-' ? 'binary' : `+${added} -${removed}`,
      ends.length === 1 && ends[0]?.[1],
      mode && (mode === '100755' ? 'now executable' : 'no longer executable'),
      old && `was ${shown(old)}`,
      generated && 'generated',
    ];
    return { path, patch, isGenerated: generated, line: ` ${shown(path)} | ${notes.filter(Boolean).join(', ')}\n` };
  });
}

/** The most that each may have, if short patches are whole and long ones share what is left. */
function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return Math.max(share, LEAST_SHARE);
    left -= size;
  }
  return room;
}

function shorten(patches: string[], room: number): string[] {
  const share = fairShare(
    patches.map((patch) => Buffer.byteLength(patch)),
    room,
  );
  let left = room;
  return patches.map((patch) => {
    const [bytes, most] = [Buffer.from(patch), Math.min(share, left)];
    // At the end of a line: half a secret would no longer be known for one.
    const start = bytes.subarray(0, Math.max(0, most - CUT.length));
    const lines = start.toString('utf8', 0, start.lastIndexOf('\n') + 1);
    const kept = bytes.length <= most ? patch : lines && lines + CUT;
    left -= Buffer.byteLength(kept);
    return kept;
  });
}

/** Source comes first, then documents, and generated files last. The list is whole, however little `maxBytes` is. */
export async function describeChange(trees: TwoTrees, maxBytes: number): Promise<string> {
  const rank = ({ path, isGenerated }: FilePatch): number => (isGenerated ? 2 : Number(isDocument(path)));
  const files = (await filePatches(trees, maxBytes)).sort((a, b) => rank(a) - rank(b));
  if (files.length === 0) return '';
  const total = ` ${files.length} ${files.length === 1 ? 'file' : 'files'} changed\n`;
  const list = `${files.map(({ line }) => line).join('')}${total}\n`;
  const note = `[Not all of it is shown. See the rest with: git diff ${trees.from} ${trees.to} -- FILE]\n`;
  let room = Math.max(maxBytes - Buffer.byteLength(list), maxBytes / 2) - note.length;
  let text = '';
  for (const generated of [false, true]) {
    const group = files.filter(({ isGenerated }) => isGenerated === generated).map(({ patch }) => patch);
    // A reviewer pays for every line, and learns little from these.
    const kept = shorten(group, generated ? Math.min(room, maxBytes / 10) : room).join('');
    room -= Buffer.byteLength(kept);
    text += kept;
  }
  return list + text + (text === files.map(({ patch }) => patch).join('') ? '' : note);
}
