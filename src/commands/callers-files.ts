// A file that a command line or a tool call names is read with the rights of whoever named it.
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import * as z from 'zod/mini';
import { type FileContent, LARGEST_ATTACHMENT, MOST_ATTACHED, megabytes } from '../task/attachments.ts';
import { messageOf, Refusal } from '../task/problem.ts';

/** Set where crewtab runs for an agent, outside its sandbox. It then opens no path, and asks the agent's end. */
export const RELAYED: string = 'CREWTAB_RELAYED';

const answer = z.object({ id: z.number(), base64: z.optional(z.string()), error: z.optional(z.string()) });
let asked: number = 0;

function askAgent(path: string, most: number): Promise<Buffer> {
  const id = ++asked;
  return new Promise((resolve, reject) => {
    const hear = (message: unknown): void => {
      const file = answer.parse(message);
      if (file.id !== id) return;
      process.off('message', hear);
      if (file.base64 === undefined) reject(new Error(file.error));
      else resolve(Buffer.from(file.base64, 'base64'));
    };
    if (process.send === undefined) throw new Error('there is no line to the session');
    process.on('message', hear).send?.({ id, path, most });
  });
}

async function readUpTo(stream: Readable, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  return Buffer.concat(chunks);
}

/** It stops soon after `most` bytes, so an endless file is refused at once. With `stdin`, `-` is that. */
export async function readCallersFile(path: string, most: number, stdin?: Readable): Promise<Buffer> {
  try {
    if (path === '-' && stdin) return await readUpTo(stdin, most);
    return await (process.env[RELAYED] ? askAgent(path, most) : readUpTo(createReadStream(path), most));
  } catch (error) {
    throw new Refusal(`${path} cannot be read: ${messageOf(error)}`, [], 'not-found');
  }
}

/** The input `attach`, from paths. */
export async function readAttachments(given: unknown, stdin?: Readable): Promise<FileContent[]> {
  const paths = z.array(z.string()).safeParse([given].flat()).data;
  if (paths === undefined || paths.length > MOST_ATTACHED.files)
    throw new Refusal(`attach: expected up to ${MOST_ATTACHED.files} paths`, [], 'usage');
  const files: FileContent[] = [];
  let size = 0;
  for (const path of paths) {
    const bytes = await readCallersFile(path, LARGEST_ATTACHMENT, stdin);
    if (bytes.length > LARGEST_ATTACHMENT)
      throw new Refusal(`${path} is larger than ${megabytes(LARGEST_ATTACHMENT)}`, ['Attach the part that matters.']);
    size += bytes.length;
    if (size > MOST_ATTACHED.bytes)
      throw new Refusal(`The files are larger than ${megabytes(MOST_ATTACHED.bytes)} in all`);
    files.push({ name: path === '-' ? 'input.txt' : basename(path), base64: bytes.toString('base64') });
  }
  return files;
}
