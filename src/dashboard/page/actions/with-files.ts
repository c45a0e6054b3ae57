import { type FileContent, MOST_ATTACHED, megabytes } from '../../../task/attachments.ts';

function contentOf(file: File): Promise<FileContent> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = (): void => resolve({ name: file.name, base64: String(reader.result).replace(/^[^,]*,?/, '') });
    reader.onerror = (): void => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** The body, with the content of the files that are chosen in the form. */
export async function withFiles(body: object, form: HTMLFormElement | null): Promise<object> {
  const files = [...(form?.querySelector<HTMLInputElement>('[type=file]')?.files ?? [])];
  // The server hangs up on a larger body, which a browser would report as no answer at all.
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_ATTACHED.bytes)
    throw new Error(`The files may have at most ${megabytes(MOST_ATTACHED.bytes)} together.`);
  return files.length === 0 ? body : { ...body, attach: await Promise.all(files.map(contentOf)) };
}
