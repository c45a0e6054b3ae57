import * as z from 'zod/mini';
import { readAttachment } from '../../store/read/attachments.ts';
import { anyTask, openView } from '../../store/read/view.ts';
import { type FileContent, readAttachmentPath } from '../../task/attachments.ts';
import { Refusal } from '../../task/problem.ts';
import { command } from '../command.ts';
import { described, id, text } from '../inputs.ts';

export interface AttachedFile extends FileContent {
  /** A picture's or a recording's, by its first bytes. All else, SVG and HTML too, is only ever a download. */
  type: string;
}

const SIGNATURES: [type: string, start: RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['video/webm', /^.E\xdf\xa3/s],
  ['video/mp4', /^.{4}ftyp(?:iso|mp4|avc)/s],
];

export const attachment = command({
  name: 'attachment',
  summary: 'A file that is attached to a task, in base64, with a type that is safe to show',
  callers: 'anyone',
  input: z.strictObject({ id, path: described(text, "One of the task's attachments") }),
  async run({ root }, { id, path }): Promise<AttachedFile> {
    const task = await anyTask(await openView(root), id);
    const name = readAttachmentPath(path)?.name;
    const bytes = task.attachments.includes(path) ? readAttachment(root, path) : null;
    if (name === undefined || bytes === null) throw new Refusal(`${id} has no such attached file`, [], 'not-found');
    const head = bytes.toString('latin1', 0, 16);
    const [type = 'application/octet-stream'] = SIGNATURES.find(([, start]) => start.test(head)) ?? [];
    return { name, type, base64: bytes.toString('base64') };
  },
});
