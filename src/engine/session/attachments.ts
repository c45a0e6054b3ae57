import type { Attachment } from '../../job/job.ts';
import { readAttachment } from '../../store/read/attachments.ts';
import type { View } from '../../store/read/view.ts';
import { isSubmittedFile, readAttachmentPath } from '../../task/attachments.ts';
import { goalOf } from '../../task/goal.ts';
import type { Task } from '../../task/task.ts';

/** A job carries the task's files, and those of its goal. */
export function attachmentsFor({ team, board }: View, task: Task): Attachment[] {
  const goal = goalOf(task, board.tasks);
  return [task, ...(goal ? [goal] : [])].flatMap(({ id, attachments }) =>
    attachments.map((path) => ({
      name: readAttachmentPath(path)?.name ?? path,
      about: isSubmittedFile(path) ? `the author's, from a submission of ${id}` : `given with ${id}`,
      base64: readAttachment(team.root, path)?.toString('base64') ?? null,
    })),
  );
}
