// Files are read here, for whoever typed the command. A command is given their text, so no API can name a path.
import { isUtf8 } from 'node:buffer';
import { readCallersFile } from '../commands/callers-files.ts';
import { Refusal } from '../task/problem.ts';

/** Above every command's own limit, so that an endless input is still refused at once. */
const MOST_BYTES: number = 2 * 2 ** 20;

/** `-` is stdin. */
export async function readGivenFile(path: string): Promise<string> {
  const bytes = await readCallersFile(path, MOST_BYTES, process.stdin);
  const name = path === '-' ? 'The input' : path;
  if (bytes.length > MOST_BYTES)
    throw new Refusal(`${name} is too large`, ['The limit is in the help of this command.']);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Refusal(`${name} is not UTF-8 text`, ['Save it as markdown or plain text, in UTF-8.']);
  return bytes.toString().replace(/^\uFEFF/, '');
}
