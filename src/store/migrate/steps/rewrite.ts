import type { Draft } from '../../files/draft.ts';

/** Edits a file as text with LF endings, and keeps the endings that it had. One that cannot be written stays. */
export function rewrite(files: Draft, path: string, edit: (text: string) => string): void {
  const text = files.read(path);
  if (text === null || !files.isWritable(path)) return;
  const plain = text.replaceAll('\r\n', '\n');
  const edited = edit(plain);
  if (edited !== plain) files.write(path, plain === text ? edited : edited.replaceAll('\n', '\r\n'));
}
