// What a running session has been shown, in its prompt or since.
import * as z from 'zod/mini';
import { readSessionNote, writeSessionNote } from '../../store/local/sessions.ts';

const messages = z.array(z.object({ from: z.string(), at: z.nullable(z.string()), text: z.string() }));

const shownSchema = z.object({
  /** The task's text, by the name of each part. */
  text: z.record(z.string(), z.string()),
  /** A hash of each. */
  comments: z.array(z.string()),
  inPrompt: messages,
  since: messages,
});
export type Shown = z.infer<typeof shownSchema>;
type Mail = Shown['inPrompt'];

export const readShown = (root: string, session: string): Shown | null =>
  readSessionNote(root, session, 'shown', shownSchema);

export const writeShown = (root: string, session: string, shown: Shown): void =>
  writeSessionNote(root, session, 'shown', shown);

export const allMessages = (shown: Shown | null): Mail => (shown ? [...shown.inPrompt, ...shown.since] : []);

export const isAmong = (mail: Mail, { from, at, text }: Mail[number]): boolean =>
  mail.some((other) => other.from === from && other.at === at && other.text === text);
