// Commits and their LFS files, from a git folder at one end to one at the other.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Git, gitIn } from '../../forge/project-git.ts';
import { gitEnvironment } from '../../os/git.ts';
import { Refusal } from '../../task/problem.ts';
import { saveAs } from './carry-files.ts';
import type { LargeFile } from './methods.ts';
import type { Parcels } from './parcels.ts';

const placeOf = (folder: string): Record<string, string> => ({ GIT_DIR: folder, GIT_WORK_TREE: folder });
export const gitAt = (folder: string): Git => gitIn(folder, placeOf(folder));

/** A pack may be larger than memory, so it is never a string. `failure` is null if git succeeded. */
function start(
  folder: string,
  args: string[],
): { child: ChildProcessWithoutNullStreams; failure: Promise<Error | null> } {
  const env = { ...gitEnvironment(), ...placeOf(folder), GIT_NO_REPLACE_OBJECTS: '1' };
  const child = spawn('git', args, { cwd: folder, env });
  let said = '';
  child.stdin.on('error', () => {});
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-2000);
  });
  const failure = once(child, 'close').then(
    ([code]) => (code === 0 ? null : new Refusal(`git ${args[0]} failed in ${folder}`, said.trim().split('\n'))),
    (error: Error) => error,
  );
  return { child, failure };
}

/** All that `wants` need, less what `haves` hold. */
export async function* packOf(folder: string, wants: string[], haves: string[]): AsyncGenerator<Buffer> {
  const { child, failure } = start(folder, [
    'pack-objects',
    '--revs',
    '--thin',
    '--delta-base-offset',
    '--stdout',
    '-q',
  ]);
  child.stdin.end([...wants, ...haves.map((have) => `^${have}`), ''].join('\n'));
  try {
    yield* child.stdout;
    const error = await failure;
    if (error !== null) throw error;
  } finally {
    child.kill();
  }
}

/** `args` are those of a git command that reads a pack. */
export async function takePack(folder: string, args: string[], pack: AsyncIterable<Buffer>): Promise<void> {
  const { child, failure } = start(folder, args);
  child.stdout.resume();
  const cutShort = await pipeline(pack, child.stdin).catch((error: Error) => error);
  const error = await failure;
  // If the other end was lost, git only knows that its input ended.
  if (error !== null) throw cutShort instanceof Refusal ? cutShort : error;
}

const largePath = (folder: string, oid: string): string =>
  join(folder, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid);

/** Each of `listings` is a commit, or two for what differs between them. Null if the folder does not use LFS. */
export async function offerLarge(parcels: Parcels, folder: string, listings: string[][]): Promise<LargeFile[] | null> {
  if (!existsSync(join(folder, 'lfs'))) return null;
  const listed = await Promise.all(
    listings.map((ends) => gitAt(folder).attempt(['lfs', 'ls-files', '--long', ...ends])),
  );
  return [...new Set(listed.flatMap(({ stdout }) => stdout.match(/^[0-9a-f]{64}/gm) ?? []))]
    .filter((oid) => existsSync(largePath(folder, oid)))
    .map((oid) => ({ oid, parcel: parcels.offer(() => createReadStream(largePath(folder, oid))) }));
}

async function* checked(bytes: AsyncIterable<Buffer>, oid: string): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  for await (const chunk of bytes) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') !== oid) throw new Refusal(`The LFS file ${oid} is damaged`);
}

export async function takeLarge(parcels: Parcels, folder: string, files: LargeFile[]): Promise<void> {
  for (const { oid, parcel } of files) {
    if (!existsSync(largePath(folder, oid))) await saveAs(largePath(folder, oid), checked(parcels.read(parcel), oid));
  }
}
