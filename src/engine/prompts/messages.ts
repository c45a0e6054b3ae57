import { describeSender, type Message } from '../../format/inbox.ts';

/** Quoted, so that a message cannot pass for another, or for a part of the prompt. */
export function describeMessages(messages: Message[]): string {
  return messages
    .map((message) => `From ${describeSender(message)}:\n${message.text.replace(/^/gm, '> ')}`)
    .join('\n\n');
}
