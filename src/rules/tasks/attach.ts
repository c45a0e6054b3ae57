import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readAttachment } from '../../store/read/attachments.ts';
import { redactNew, refuseSecrets } from '../../store/read/secrets.ts';
import { includeFiles } from '../../store/write/include-files.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import type { Actor } from '../../task/actor.ts';
import {
  type AttachmentKind,
  attachmentPath,
  type FileContent,
  isSubmittedFile,
  MOST_ATTACHED,
  megabytes,
} from '../../task/attachments.ts';
import { Refusal } from '../../task/problem.ts';

/** As for any text: an agent's is redacted. The owner's file, or one that is not text, is refused for a real secret. */
async function screened(root: string, actor: Actor, { name, base64 }: FileContent): Promise<Buffer> {
  const bytes = Buffer.from(base64, 'base64');
  if (actor.kind !== 'owner' && isUtf8(bytes) && !bytes.includes(0))
    return Buffer.from((await redactNew(root, [bytes.toString()])).join(''));
  await refuseSecrets(root, bytes.toString()).catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal(`${name} cannot be attached. ${error.message}`) : error;
  });
  return bytes;
}

/**
 * Puts the files into the next commit, and returns the task's list with them. Those of a submission replace those of
 * the one before, which show other work.
 */
export async function attach(
  tx: Transaction,
  actor: Actor,
  kind: AttachmentKind,
  listed: string[],
  files: FileContent[] = [],
): Promise<string[]> {
  if (files.length === 0) return listed;
  const { root } = tx.team;
  const given = listed.filter((path) => !isSubmittedFile(path));
  const added = new Map<string, Buffer>();
  for (const file of files) {
    const bytes = await screened(root, actor, file);
    added.set(attachmentPath(kind, createHash('sha256').update(bytes).digest('hex'), file.name), bytes);
  }
  const ofKind = [...new Set([...(kind === 'submitted' ? [] : given), ...added.keys()])];
  const size = ofKind.reduce((sum, path) => sum + ((added.get(path) ?? readAttachment(root, path))?.length ?? 0), 0);
  if (ofKind.length > MOST_ATTACHED.files || size > MOST_ATTACHED.bytes)
    throw new Refusal(`A task takes at most ${MOST_ATTACHED.files} files, of ${megabytes(MOST_ATTACHED.bytes)} in all`);
  includeFiles(tx, added);
  return [...new Set([...(kind === 'submitted' ? given : listed), ...added.keys()])];
}
