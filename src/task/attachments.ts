// An attachment is a file in the team's repository, in a folder named for its content. A task lists their paths.

export const LARGEST_ATTACHMENT: number = 10 * 2 ** 20;
/** For the files that a task is given, and again for those of its submission. */
export const MOST_ATTACHED: { files: number; bytes: number } = { files: 20, bytes: 25 * 2 ** 20 };

export const megabytes = (bytes: number): string => `${bytes / 2 ** 20} MB`;

/** `attachments` come with the task, and `submitted` ones with its `done`. */
export type AttachmentKind = 'attachments' | 'submitted';

export interface FileContent {
  name: string;
  base64: string;
}

const PATH = /^workspace\/(attachments|submitted)\/[\da-f]{12}\/([\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*)$/u;

/** Null for a path that was typed, and is no attachment's. */
export function readAttachmentPath(path: string): { kind: AttachmentKind; name: string } | null {
  const [, kind, name] = PATH.exec(path) ?? [];
  return name === undefined ? null : { kind: kind === 'submitted' ? kind : 'attachments', name };
}

export const isSubmittedFile = (path: string): boolean => readAttachmentPath(path)?.kind === 'submitted';

/** The name keeps its end, and nothing that means something to git, a shell or markdown. */
export function attachmentPath(kind: AttachmentKind, hash: string, given: string): string {
  const plain = given
    .normalize('NFC')
    .replace(/^.*[/\\]/s, '')
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-');
  const name = [...plain]
    .slice(-50)
    .join('')
    .replace(/^[^\p{L}\p{N}_]+/u, '');
  return `workspace/${kind}/${hash.slice(0, 12)}/${name || 'file'}`;
}
